/* CTest runs in a folder of covlap's, whose list of tests wraps add_test and then includes the
 * build's. So every property and option of CTest holds, and the build tree is not changed. */
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/output.h"
#include "base/scratch.h"
#include "run/launch.h"
#include "run/store.h"

#define NAMES_FILE "names"

/* Only quoted references keep empty arguments and semicolons as they are. */
static const char test_list[] =
    "function(add_test)\n"
    "  file(APPEND \"$ENV{" CTEST_SCRATCH_VARIABLE "}/" NAMES_FILE "\" \"${ARGV0}\\n\")\n"
    "  set(words [[\"${ARGV0}\"]])\n"
    "  if(NOT ARGV1 STREQUAL \"NOT_AVAILABLE\")\n"
    "    string(APPEND words [[ \"$ENV{COVLAP_CTEST_LAUNCHER}\" run -o "
    "\"$ENV{COVLAP_CTEST_OUTPUT}\" --name \"${ARGV0}\" --]])\n"
    "  endif()\n"
    "  math(EXPR last \"${ARGC} - 1\")\n"
    "  foreach(index RANGE 1 ${last})\n"
    "    string(APPEND words \" \\\"\\${ARGV${index}}\\\"\")\n"
    "  endforeach()\n"
    "  cmake_language(EVAL CODE \"_add_test(${words})\")\n"
    "endfunction()\n"
    "subdirs(\"$ENV{" CTEST_BUILD_VARIABLE "}\")\n";

typedef struct {
    const Job *job;
    Scratch scratch;
    Map listed; /* the names of the build's tests, by hash */
    Str host;
    Error *error;
    bool ok;
} Session;

/* What CTest keeps in the top of a build, and reads there again. */
static bool prepare(Session *session) {
    static const char *const shared[] = {"Testing", "DartConfiguration.tcl",
                                         "CTestConfiguration.ini", "CTestCustom.cmake",
                                         "CTestCustom.ctest"};
    Scratch *scratch = &session->scratch;
    const char *build = session->job->build;
    if (!is_regular_file(arena_format(&scratch->arena, "%s/CTestTestfile.cmake", build).data))
        return FAIL(session->error,
                    "%s has no CTestTestfile.cmake; name the top of a CMake build whose project "
                    "calls enable_testing()",
                    build);
    Error ignored;
    folder_make(arena_format(&scratch->arena, "%s/Testing", build).data, &ignored);
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        const char *original = arena_format(&scratch->arena, "%s/%s", build, shared[i]).data;
        if (access(original, F_OK) == 0 && symlink(original, scratch_path(scratch, shared[i])) != 0)
            return FAIL_ERRNO(session->error, "cannot link to %s", original);
    }
    return output_replace(scratch_path(scratch, "CTestTestfile.cmake"), str_from(test_list),
                          session->error);
}

/* A file that CTest writes is named from the build, and not from covlap's folder. */
static const char *option_word(Session *session, const char *const *word, bool first) {
    static const char *const takes_output[] = {"--output-junit", "--resource-spec-file"};
    for (size_t i = 0; i < COUNT_OF(takes_output) && !first && word[0][0] != '/'; i++)
        if (strcmp(word[-1], takes_output[i]) == 0)
            return arena_format(&session->scratch.arena, "%s/%s", session->job->build, *word).data;
    return *word;
}

static bool run_ctest(Session *session, Ending *ending) {
    const Job *job = session->job;
    Scratch *scratch = &session->scratch;
    TextList argv = {0};
    VECTOR_PUSH(&argv, "ctest");
    VECTOR_PUSH(&argv, "--test-dir");
    VECTOR_PUSH(&argv, scratch->folder);
    for (const char *const *word = job->words; *word; word++)
        VECTOR_PUSH(&argv, option_word(session, word, word == job->words));
    VECTOR_PUSH(&argv, NULL);
    char *self = realpath("/proc/self/exe", NULL);
    Variable variables[COUNTER_VARIABLES + 4] = {{CTEST_BUILD_VARIABLE, job->build},
                                                 {CTEST_SCRATCH_VARIABLE, scratch->folder},
                                                 {"COVLAP_CTEST_LAUNCHER", self ? self : "covlap"},
                                                 {"COVLAP_CTEST_OUTPUT", job->output}};
    /* A program that is only asked to list its tests counts for none of them. */
    counter_variables(variables + 4, scratch_path(scratch, "discarded"), &scratch->arena);
    bool ok =
        launcher_run(job->launcher, &(Launch){NULL, argv.items, variables, COUNT_OF(variables)},
                     ending, session->error);
    free(self);
    VECTOR_FREE(&argv);
    return ok;
}

/* Calls `use` unless the file is none of covlap's. */
static void with_test_file(Session *session, Str path, void (*use)(Session *, Str, Storing *)) {
    Error ignored;
    Input *input = input_open(path.data, &ignored);
    Storing storing = {.output = str_from(session->job->output)};
    if (input && test_file_read(input, &storing.file, &ignored))
        use(session, path, &storing);
    storing_free(&storing);
    input_close(input);
}

static void finish_killed(Session *session, Str path, Storing *storing) {
    storing->file.loss = STR("it was killed, as by its time limit");
    storing_add_counts(
        storing,
        arena_copy(&storing->arena, str_take(path, path.size - sizeof UNFINISHED_TEST)).data);
    session->ok = session->ok && storing_write(storing, session->error);
}

static void visit_scratch(void *context, Str path) {
    if (str_ends_with(path, STR("/" UNFINISHED_TEST)))
        with_test_file(context, path, finish_killed);
}

/* The data of a test that the project no longer has would hide that its coverage is gone. */
static void review_stored(Session *session, Str path, Storing *storing) {
    const TestFile *file = &storing->file;
    if (file->name.size == 0 || !str_equal(file->build, str_from(session->job->build)) ||
        !str_equal(file->host, session->host))
        return;
    if (session->listed.count > 0 && map_get(&session->listed, str_hash(file->name)) == MAP_ABSENT)
        unlink(path.data);
    else
        test_file_notices(file, session->job->notices);
}

static void visit_output(void *context, Str path) {
    if (str_ends_with(path, STR(TEST_DATA_SUFFIX)))
        with_test_file(context, path, review_stored);
}

static bool stay_on_top(void *context, Str path) {
    (void)context, (void)path;
    return false;
}

static bool tidy_up(Session *session, Ending ending) {
    Buffer names = {0};
    Error ignored;
    /* After a failure the list may be cut short. CTest gives 8 when only tests failed. */
    if ((ending.code == 0 || ending.code == 8) &&
        file_read(scratch_path(&session->scratch, NAMES_FILE), LIMIT_WHOLE_INPUT_BYTES, &names,
                  &ignored))
        for (Str name, rest = buffer_str(&names); str_next_field(&rest, '\n', &name);)
            map_set(&session->listed, str_hash(name), 0);
    buffer_free(&names);
    return folder_walk(session->scratch.folder,
                       &(FolderVisitor){.file = visit_scratch, .context = session},
                       session->error) &&
           session->ok &&
           folder_walk(
               session->job->output,
               &(FolderVisitor){.file = visit_output, .enter = stay_on_top, .context = session},
               session->error);
}

bool launch_ctest(const Job *job, Ending *ending, Error *error) {
    Session session = {job, .error = error, .ok = true};
    if (!scratch_open(&session.scratch, error))
        return false;
    session.host = this_host(&session.scratch.arena);
    Storing build = {.output = str_from(job->output),
                     .file = {.host = session.host, .build = str_from(job->build)}};
    bool ok = prepare(&session) && storing_add_build(&build, error) &&
              storing_write(&build, error) && run_ctest(&session, ending) &&
              tidy_up(&session, *ending);
    storing_free(&build);
    map_free(&session.listed);
    scratch_close(&session.scratch);
    return ok;
}
