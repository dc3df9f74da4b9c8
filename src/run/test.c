#include "run/test.h"

#include "base/file.h"
#include "base/leftovers.h"
#include "base/path.h"
#include "run/build/test_names.h"
#include "run/cases.h"
#include "run/counts.h"
#include "run/identity.h"
#include "run/listener.h"
#include "run/replacement.h"
#include "run/selection.h"
#include "run/suite.h"
#include "run/watch.h"

enum { SIGNAL_BASE = 128, MAX_FILES_SEARCHED = 20000 };

/* CTest also looks in the test's own folder. */
static const char *find_on_path(const char *word, bool here_too, Arena *arena) {
    const char *path = getenv("PATH");
    return program_find(arena, word,
                        arena_format(arena, "%s%s", here_too ? ".:" : "", path ? path : "").data);
}

static void add_named_programs(TestFile *test, const Launch *launch, Arena *arena) {
    counts_add_program(test, launch->program, arena);
    for (const char *const *word = launch->argv; *word; word++)
        counts_add_program(test, find_on_path(*word, false, arena), arena);
}

void test_collect(TestFile *test, const char *folder, Ending ending, Arena *arena) {
    counts_collect(test, folder, arena);
    bool watched = watch_review(test, folder, arena);
    bool empty = !test_file_has_counts(test);
    if (ending.signal != 0 && (empty || test->loss.size > 0))
        test->loss = arena_format(arena, "it crashed or was killed, by signal %d (%s)",
                                  ending.signal, strsignal(ending.signal));
    if (ending.left_processes && !watched)
        counts_note_loss(test, arena, "processes that it started were still running at the end");
    if (empty && test->loss.size == 0)
        test->idleness = ending.code > SIGNAL_BASE
                             ? STR("what it started probably crashed, or is not instrumented")
                             : STR("it is not instrumented, or it ended by _exit");
}

/* A suite searches its whole build once. Other tests search around their folder and objects. */
static void find_strays(TestFile *test, uint64_t start, Arena *arena) {
    Str top = test->folder;
    VECTOR_EACH (const LinkedObject, object, &test->objects)
        while (!path_is_within(object->stem, top, NULL) &&
               path_is_within(path_folder(top), test->root, NULL) && top.size > 1)
            top = path_folder(top);
    counts_find_strays(test, arena_copy(arena, top).data, start, MAX_FILES_SEARCHED, arena);
}

static bool run_in_folder(const Job *job, TestFile *test, Launch launch, const char *folder,
                          Ending *ending, Arena *arena, Error *error) {
    Variables variables = {0};
    VECTOR_PUSH(&variables, (Variable){SUITE_VARIABLE, NULL});
    counts_redirect(&variables, folder, arena);
    watch_prepare(job->suite, folder, &launch, &variables, arena);
    VECTOR_APPEND(&variables, launch.variables, launch.variable_count);
    launch.variables = variables.items;
    launch.variable_count = variables.count;
    launch.meanwhile = counts_compact;
    launch.context = folder;
    launch.without_waiting = job->suite != NULL;
    Listener *listener = test_needs_listener(job, test) ? listener_open(&launch) : NULL;
    bool ok = launcher_run(job->launcher, &launch, ending, error);
    test->flags |= listener_close(listener);
    VECTOR_FREE(&variables);
    test->verdict = ending->signal != 0 || job->launcher->interrupted ? VERDICT_KILLED
                    : ending->code == 0                               ? VERDICT_PASSED
                                                                      : VERDICT_FAILED;
    return ok;
}

static bool run_in_suite(const Job *job, Store *store, TestFile *test, Launch launch,
                         Ending *ending, Arena *arena, Error *error) {
    const char *folder = counts_make_folder(job->suite, arena, error);
    if (!folder)
        return false;
    bool ran = suite_hand_over(folder, test, arena, error) &&
               run_in_folder(job, test, launch, folder, ending, arena, error);
    if (ran && ending->left_processes)
        return suite_hand_over(folder, test, arena, error);
    if (ran) {
        test_collect(test, folder, *ending, arena);
        if (test->profiles.count > 0)
            add_named_programs(test, &launch, arena);
    }
    bool ok = ran && suite_store(job, store, test, arena, error);
    delete_tree(folder);
    return ok;
}

static bool run_alone(const Job *job, Store *store, TestFile *test, Launch launch, Ending *ending,
                      Arena *arena, Error *error) {
    Scratch scratch;
    if (!scratch_open(&scratch, error))
        return false;
    uint64_t start = file_modified(scratch.folder) + 1;
    const char *folder = counts_make_folder(scratch.folder, arena, error);
    bool ok = folder && run_in_folder(job, test, launch, folder, ending, arena, error);
    if (ok) {
        test_collect(test, folder, *ending, arena);
        if (test->profiles.count > 0)
            add_named_programs(test, &launch, arena);
        if (test->case_name.size == 0) {
            find_strays(test, start, arena);
            avoid_replacing_another(job, test, arena);
        }
        ok = store_put(store, test, error);
    }
    scratch_close(&scratch);
    return ok;
}

bool test_run(const Job *job, Store *store, TestFile *test, Launch launch, Ending *ending,
              Arena *arena, Error *error) {
    if (!test_may_start(job, test))
        return true;
    return (job->suite ? run_in_suite : run_alone)(job, store, test, launch, ending, arena, error);
}

static bool run_whole(const Job *job, Store *store, TestFile *test, Launch launch, Ending *ending,
                      Arena *arena, Error *error) {
    if (job->suite) /* its runner may match the output against a pattern, so no notices */
        return test_run(job, store, test, launch, ending, arena, error);
    Buffer path = {0};
    bool ok = test_run(job, store, test, launch, ending, arena, error);
    if (ok) {
        test_file_notices(test, job->notices);
        cases_retire(job, test);
        test_file_path(&path, STR(""), test);
        retire_other_runs(job, path_base_name(buffer_str(&path)).data);
    }
    buffer_free(&path);
    return ok;
}

/* cargo-nextest asks each program for its cases through the runner. */
static bool only_lists(const char *const *words) {
    for (; words[0] && words[1] && words[2]; words++)
        if (strcmp(words[0], "--list") == 0 && strcmp(words[1], "--format") == 0 &&
            strcmp(words[2], "terse") == 0)
            return true;
    return false;
}

static bool launch_measured(const Job *job, Ending *ending, Error *error) {
    Arena arena = {0};
    Store store = {.folder = job->output};
    TestFile test = {0};
    test_describe_own(job, &test, &arena);
    test_identify(job, &test, STR(""), &arena);
    Launch launch = {.argv = job->words};
    bool divisible = true, ok = true;
    bool expected = job->suite && suite_recall(job, &test, &launch.program, &divisible, &arena);
    if (job->suite) /* whatever it then stores: nothing, itself, or its cases */
        suite_keep(job, started_key(str_from(job->name)));
    if (expected && !launch.program) /* a fixture may have built it since */
        launch.program = find_on_path(job->words[0], true, &arena);
    CaseQuery query;
    bool divided = job->cases && cases_find(job, launch, divisible, &query);
    if (!divided && !job->suite)
        prefer_own_key(job, &test);
    if (divided) {
        ok = cases_run(job, &test, launch, expected, &query, ending, error);
        cases_close(&query);
    } else if (expected || test_must_run(job, &test)) {
        ok = run_whole(job, &store, &test, launch, ending, &arena, error);
    } else if (job->suite) {
        suite_keep(job, test.key);
    }
    if (ok)
        retire_version_1(job, &arena);
    else if (expected) /* no property of a test, such as WILL_FAIL, makes a pass of a signal */
        ending->signal = SIGTERM;
    if (store.replaced_copies && !job->suite)
        store_sweep(job->output);
    test_file_free(&test);
    store_close(&store);
    arena_free(&arena);
    return ok;
}

bool launch_test(const Job *job, Ending *ending, Error *error) {
    Arena arena = {0};
    Job named = *job;
    bool measured =
        !only_lists(job->words) && (job->name || !job->suite || test_names_find(&named, &arena));
    bool ok = measured
                  ? launch_measured(&named, ending, error)
                  : counts_run_without(job->launcher, (Launch){.argv = job->words}, ending, error);
    arena_free(&arena);
    return ok;
}
