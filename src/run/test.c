#include <unistd.h>

#include "base/leftovers.h"
#include "base/number.h"
#include "base/path.h"
#include "base/scratch.h"
#include "run/launch.h"
#include "run/store.h"

enum { LONGEST_NAME = 80, CARGO_HASH_DIGITS = 16 };

/* Cargo's hash changes with the flags, and tells a reader nothing. */
static Str short_word(const char *word, bool is_program) {
    Str text = str_from(word), stem, hash;
    uint64_t number;
    text = is_program || path_is_absolute(text) ? path_base_name(text) : text;
    return is_program && str_cut_last(text, '-', &stem, &hash) && hash.size == CARGO_HASH_DIGITS &&
                   str_to_hex(hash, &number)
               ? stem
               : text;
}

static void name_by_command(Storing *storing, const char *const *words, Str folder) {
    Buffer name = {0}, command = {0};
    for (size_t i = 0; words[i]; i++) {
        buffer_add_text(&name, i > 0 ? " " : "");
        buffer_add(&name, short_word(words[i], i == 0));
        buffer_add(&command, (Str){words[i], strlen(words[i]) + 1});
    }
    size_t size = LESSER(name.size, (size_t)LONGEST_NAME);
    while (size < name.size && size > 0 &&
           (name.data[size] & 0xc0) == 0x80) /* inside a character */
        size--;
    for (size_t i = 0; i < size; i++)
        name.data[i] = (char)((unsigned char)name.data[i] < ' ' ? ' ' : name.data[i]);
    storing->file.name = arena_format(&storing->arena, "%.*s%s", (int)size, buffer_text(&name),
                                      size < name.size || size == 0 ? "..." : "");
    storing->file.command = arena_copy(&storing->arena, buffer_str(&command));
    storing->file.folder = folder;
    buffer_free(&name);
    buffer_free(&command);
}

static void describe_test(Storing *storing, const Job *job, const char *build) {
    TestFile *file = &storing->file;
    char *current = getcwd(NULL, 0);
    Str folder = arena_copy(&storing->arena, str_from(current)), below = folder;
    free(current);
    *file = (TestFile){
        .name = str_from(job->name), .host = this_host(&storing->arena), .build = str_from(build)};
    if (!job->name) {
        name_by_command(storing, job->words, folder);
    } else if (build && !str_equal(folder, file->build)) { /* CMake's folders may repeat a name */
        path_is_within(folder, file->build, &below);
        file->command = file->name;
        file->folder = below;
    }
}

static void add_programs(Storing *storing, const char *const *words, const char *search) {
    for (size_t i = 0; words[i] && storing->file.profiles.count > 0; i++) {
        const char *path = program_find(&storing->arena, words[i], search);
        char *real = path ? realpath(path, NULL) : NULL;
        if (real)
            storing_add_program(storing, real);
        free(real);
    }
}

static void explain(Storing *storing, Ending ending) {
    TestFile *file = &storing->file;
    bool empty = file->objects.count + file->profiles.count == 0;
    if (ending.signal != 0 && (empty || file->loss.size > 0))
        file->loss = arena_format(&storing->arena, "it crashed or was killed, by signal %d (%s)",
                                  ending.signal, strsignal(ending.signal));
    else if (ending.left_processes && file->loss.size == 0)
        file->loss = STR("processes that it started were still running when it ended");
    else if (empty && file->loss.size == 0)
        file->idleness = ending.code > 128
                             ? STR("what it started probably crashed, or is not instrumented")
                             : STR("it is not instrumented, or it ended by _exit");
}

/* CTest's time limit kills this process too. Its parent then finishes the file. */
static const char *open_ctest_folder(Storing *storing, const char *parent, Error *error) {
    char *folder = mkdtemp((char *)arena_format(&storing->arena, "%s/test-XXXXXX", parent).data);
    if (!folder)
        error_set_errno(error, "cannot make a folder in %s", parent);
    return folder && test_file_write(
                         arena_format(&storing->arena, "%s/" UNFINISHED_TEST, folder).data,
                         &storing->file, error)
               ? folder
               : NULL;
}

static bool run_and_store(const Job *job, Storing *storing, const char *folder, Ending *ending,
                          Error *error) {
    bool in_ctest = storing->file.build.size > 0;
    Variable variables[COUNTER_VARIABLES + 2] = {{CTEST_BUILD_VARIABLE, NULL},
                                                 {CTEST_SCRATCH_VARIABLE, NULL}};
    counter_variables(variables + 2, folder, &storing->arena);
    /* CTest also looks in the test's own folder. */
    const char *search = arena_format(&storing->arena, "%s%s", in_ctest ? ".:" : "",
                                      getenv("PATH") ? getenv("PATH") : "")
                             .data;
    Launch launch = {in_ctest ? program_find(&storing->arena, job->words[0], search) : NULL,
                     job->words, variables, COUNT_OF(variables)};
    if (!launcher_run(job->launcher, &launch, ending, error)) {
        /* No property of a test, such as WILL_FAIL, makes a pass of a signal. */
        ending->signal = in_ctest ? SIGTERM : 0;
        return false;
    }
    storing_add_counts(storing, folder);
    add_programs(storing, job->words, search);
    explain(storing, *ending);
    if (!in_ctest) /* CTest may match the output against a pattern */
        test_file_notices(&storing->file, job->notices);
    return storing_write(storing, error);
}

bool launch_test(const Job *job, Ending *ending, Error *error) {
    const char *parent = job->name ? getenv(CTEST_SCRATCH_VARIABLE) : NULL;
    Storing storing = {.output = str_from(job->output)};
    describe_test(&storing, job, parent ? getenv(CTEST_BUILD_VARIABLE) : NULL);
    Scratch scratch;
    const char *folder = parent ? open_ctest_folder(&storing, parent, error)
                         : scratch_open(&scratch, error) ? scratch.folder
                                                         : NULL;
    bool ok = folder && run_and_store(job, &storing, folder, ending, error);
    if (folder && parent)
        delete_tree(folder);
    else if (folder)
        scratch_close(&scratch);
    storing_free(&storing);
    return ok;
}
