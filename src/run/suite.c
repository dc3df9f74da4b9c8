#include "run/suite.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "read/discover.h"
#include "run/counts.h"
#include "run/identity.h"
#include "run/selection.h"
#include "run/test.h"
#include "run/watch.h"
#include "run/writer.h"

#define OTHERS_FOLDER "others"

bool suite_open(Suite *suite, const Job *job, Error *error) {
    *suite = (Suite){.job = *job};
    if (!scratch_open(&suite->scratch, error))
        return false;
    suite->job.suite = suite->scratch.folder;
    if (folder_make(scratch_path(&suite->scratch, OTHERS_FOLDER), error))
        return true;
    scratch_close(&suite->scratch);
    return false;
}

void suite_close(Suite *suite) {
    test_file_free(&suite->record);
    scratch_close(&suite->scratch);
}

static void add_notes(void *context, Str path) {
    Suite *suite = context;
    Str stem = path;
    if (str_strip_suffix(&stem, STR(".gcno")) && !is_build_probe(path) &&
        is_regular_file(path.data))
        VECTOR_PUSH(&suite->record.objects,
                    (LinkedObject){.stem = arena_copy(&suite->scratch.arena, stem)});
}

static bool list_build(Suite *suite, Error *error) {
    const Job *job = &suite->job;
    NamePool *names = name_pool_new();
    FoundPrograms found = {0};
    suite->record.objects.count = suite->record.programs.count = 0;
    bool ok =
        folder_walk(job->build, &(FolderVisitor){.file = add_notes, .context = suite}, error) &&
        (job->programs || discover_programs(job->build, names, job->jobs, &found, error));
    VECTOR_EACH (const FoundProgram, program, &found)
        counts_add_program(&suite->record, program->path->text, &suite->scratch.arena);
    for (size_t i = 0; job->programs && i < job->programs->count; i++)
        counts_add_program(&suite->record, job->programs->items[i], &suite->scratch.arena);
    VECTOR_FREE(&found);
    name_pool_free(names);
    return ok;
}

static bool store_record(Suite *suite, uint64_t flags, Error *error) {
    TestFile record = suite->record;
    record.flags |= flags;
    Store store = {.folder = suite->job.output};
    bool ok = store_put(&store, &record, error);
    store_close(&store);
    return ok;
}

/* Only a whole run ends what an earlier run left unfinished or lost. */
static void recall_record(Suite *suite) {
    Buffer path = {0};
    TestFile earlier;
    if (test_file_load(test_file_path(&path, str_from(suite->job.output), &suite->record),
                       &suite->scratch.arena, &earlier)) {
        suite->record.flags = earlier.flags;
        suite->record.loss = earlier.loss;
    }
    test_file_free(&earlier);
    buffer_free(&path);
}

bool suite_begin(Suite *suite, Error *error) {
    const Job *job = &suite->job;
    Str root = str_from(job->root), build = str_from(job->build);
    suite->record = (TestFile){
        .key = build_key(root, build), .root = root, .build = build, .repeat = job->repeat};
    recall_record(suite);
    watch_install(suite->scratch.folder, &suite->scratch.arena);
    bool ok = list_build(suite, error) && store_record(suite, SUITE_UNFINISHED, error) &&
              suite_write_settings(job, &suite->scratch.arena, error) &&
              selection_share(job, error);
    suite->start = file_modified(scratch_path(&suite->scratch, SUITE_SETTINGS)) + 1;
    return ok;
}

bool suite_run(Suite *suite, const Launch *runner, Ending *ending, Error *error) {
    Variables variables = {0};
    VECTOR_PUSH(&variables, (Variable){SUITE_VARIABLE, suite->scratch.folder});
    counts_redirect(&variables, scratch_path(&suite->scratch, OTHERS_FOLDER),
                    &suite->scratch.arena);
    VECTOR_APPEND(&variables, runner->variables, runner->variable_count);
    Launch launch = *runner;
    launch.variables = variables.items;
    launch.variable_count = variables.count;
    bool ok = launcher_run(suite->job.launcher, &launch, ending, error);
    suite->ending = *ending;
    VECTOR_FREE(&variables);
    return ok;
}

typedef struct {
    Suite *suite;
    const SuiteOutcome *outcome;
    bool interrupted;
    uint64_t repeat; /* of the folder at hand */
    Store store;
    Error *error;
    bool ok;
} Finish;

/* A time limit kills covlap with the test. A fixture's server writes its counts long after. */
static bool store_handed_over(void *context, Str folder) {
    Finish *finish = context;
    Arena arena = {0};
    TestFile test = {0};
    if (str_starts_with(path_base_name(folder), STR(COUNTS_PREFIX)) &&
        test_file_load(arena_format(&arena, "%s/" SUITE_HANDED_OVER, folder.data).data, &arena,
                       &test)) {
        Ending ending = {.left_processes = finish->suite->ending.left_processes};
        if (test.verdict == VERDICT_UNKNOWN) {
            test.verdict = VERDICT_KILLED;
            test.loss = STR("it was killed, as by its time limit");
        }
        test.flags |= TEST_LEFT_PROCESSES;
        test_collect(&test, folder.data, ending, &arena);
        finish->ok = finish->ok &&
                     suite_store(&finish->suite->job, &finish->store, &test, &arena, finish->error);
    }
    test_file_free(&test);
    arena_free(&arena);
    return false;
}

static bool store_others(Finish *finish) {
    Suite *suite = finish->suite;
    Arena *arena = &suite->scratch.arena;
    TestFile test = {.name = str_from(finish->outcome->others),
                     .folder = suite->record.build,
                     .verdict = VERDICT_PASSED};
    test_identify(&suite->job, &test, STR(""), arena);
    counts_collect(&test, scratch_path(&suite->scratch, OTHERS_FOLDER), arena);
    VECTOR_EACH (const LinkedProgram, program, &suite->record.programs)
        if (test.profiles.count > 0)
            counts_add_program(&test, program->path.data, arena);
    bool ok = (!test_file_has_counts(&test) && test.loss.size == 0) ||
              suite_store(&suite->job, &finish->store, &test, arena, finish->error);
    test_file_free(&test);
    return ok;
}

static bool is_of_suite(const Suite *suite, const TestFile *file) {
    return file->build.size > 0 && (str_equal(file->build, suite->record.build) ||
                                    build_key(file->root, file->build) == suite->record.key);
}

static void review_test_that_ran(Finish *finish, const char *path, TestFile *test) {
    const SuiteOutcome *outcome = finish->outcome;
    const Job *job = &finish->suite->job;
    TestVerdict verdict = outcome->judge && !finish->interrupted
                              ? outcome->judge(outcome->context, test)
                              : (TestVerdict)test->verdict;
    if (verdict == VERDICT_PASSED && finish->suite->ending.code != 0 &&
        (test->flags & (TEST_JUDGED_BY_OUTPUT | TEST_CARRIED_OVER)) == TEST_JUDGED_BY_OUTPUT)
        verdict = VERDICT_UNKNOWN;
    if (verdict != test->verdict) {
        test->verdict = verdict;
        finish->ok = finish->ok && test_file_write(path, test, finish->error);
    }
    test_file_notices(test, job->notices);
    if (job->totals) {
        job->totals->tests++;
        job->totals->measured += test_file_has_counts(test);
    }
}

static void review_stored(void *context, const char *path, TestFile *file) {
    Finish *finish = context;
    const SuiteOutcome *outcome = finish->outcome;
    if (!is_of_suite(finish->suite, file))
        return;
    if (file->name.size == 0) {
        if (file->key != finish->suite->record.key)
            unlink(path);
    } else if (file->version > 1 && suite_has_run(&finish->suite->job, file->key)) {
        review_test_that_ran(finish, path, file);
    } else if (!finish->interrupted &&
               (outcome->whole || (outcome->is_gone && outcome->is_gone(outcome->context, file)))) {
        unlink(path);
    }
}

/* A folder that is only named like a repeat holds tests without that number. */
static void retire_repeated(void *context, const char *path, TestFile *file) {
    const Finish *finish = context;
    if (is_of_suite(finish->suite, file) && (file->version == 1 || file->repeat == finish->repeat))
        unlink(path);
}

static void retire_other_run(void *context, const char *folder, uint64_t repeat) {
    ((Finish *)context)->repeat = repeat;
    store_each(folder, retire_repeated, context);
    store_sweep(folder);
    rmdir(folder);
}

/* A test may have built more, or again. */
static bool store_final_record(Finish *finish) {
    Suite *suite = finish->suite;
    if (finish->outcome->whole && !finish->interrupted) {
        suite->record.flags = 0;
        suite->record.loss = STR("");
    }
    counts_find_strays(&suite->record, suite->job.build, suite->start, SIZE_MAX,
                       &suite->scratch.arena);
    suite->record.flags |= finish->interrupted ? SUITE_UNFINISHED : 0;
    test_file_notices(&suite->record, suite->job.notices);
    return list_build(suite, finish->error) && store_record(suite, 0, finish->error);
}

bool suite_finish(Suite *suite, const SuiteOutcome *outcome, Error *error) {
    const Job *job = &suite->job;
    Finish finish = {suite,
                     outcome,
                     job->launcher->interrupted || suite->ending.signal != 0,
                     .store = {.folder = job->output},
                     .error = error,
                     .ok = true};
    bool ok =
        folder_walk(suite->scratch.folder,
                    &(FolderVisitor){.enter = store_handed_over, .context = &finish}, error) &&
        finish.ok && (!outcome->others || store_others(&finish));
    if (ok)
        store_each(job->output, review_stored, &finish);
    ok = ok && finish.ok && store_final_record(&finish);
    if (ok && outcome->whole && !finish.interrupted)
        job_each_other_run(job, retire_other_run, &finish);
    if (ok)
        store_sweep(job->output);
    store_close(&finish.store);
    return ok;
}

bool launch_suite(const Job *job, const Launch *runner, bool whole, const char *others,
                  Ending *ending, Error *error) {
    Suite suite;
    if (!suite_open(&suite, job, error))
        return false;
    bool ok = suite_begin(&suite, error) && suite_run(&suite, runner, ending, error) &&
              suite_finish(&suite, &(SuiteOutcome){.whole = whole, .others = others}, error);
    suite_close(&suite);
    return ok;
}
