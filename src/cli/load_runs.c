#include "cli/load_runs.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/operands.h"
#include "merge/runs.h"
#include "read/test_data/format.h"

static const NoticeKind unlike_runs = {
    "unlike-runs", "runs do not hold the same tests, so lines may only seem unsteady",
    "store the runs in a folder of their own, with 'covlap run --repeat N'",
    NOTICE_FAILS_LOST_GATES};
static const NoticeKind baseline_as_input = {
    "baseline-as-input", "inputs are repeats from the baseline's folder, and count as current runs",
    "--baseline takes one word, so name the folder of the repeats: --baseline old, not old/*",
    NOTICE_FAILS_GATES};

/* The identity of the folder of repeats that this one lies in; else 0. */
static uint64_t repeats_around(const char *input, Arena *arena) {
    Str name = str_from(input);
    uint64_t number;
    str_strip_suffix(&name, STR("/"));
    return str_to_u64(path_base_name(name), &number) && holds_stored_tests(input)
               ? file_identity(arena_format(arena, "%s/..", input).data)
               : 0;
}

/* The shell makes `--baseline old/1 old/2` of a pattern. Repeats of one folder alone may well be
 * compared with each other. */
static void notice_baseline_among(Run *run, const char *const *inputs, size_t count, Arena *arena) {
    VECTOR_EACH (const char *const, baseline, &run->arguments->values[OPT_BASELINE]) {
        uint64_t folder = repeats_around(*baseline, arena);
        const char *example = NULL;
        size_t siblings = 0;
        for (size_t i = 0; folder != 0 && i < count; i++)
            if (repeats_around(inputs[i], arena) == folder && siblings++ == 0)
                example = inputs[i];
        if (example && siblings < count)
            notices_add(run->notices, &baseline_as_input, siblings, "%s", example);
    }
}

static void add_runs_of(const char *input, TextList *runs, Arena *arena) {
    size_t before = runs->count;
    for (size_t number = 1;; number++) {
        const char *folder = arena_format(arena, "%s/%zu", input, number).data;
        if (!holds_stored_tests(folder))
            break;
        VECTOR_PUSH(runs, folder);
    }
    if (runs->count == before)
        VECTOR_PUSH(runs, input);
}

static bool was_interrupted(const Notices *notices) {
    VECTOR_EACH (const Notice, notice, notices_list(notices))
        if (notice->kind == &unfinished_suite_notice)
            return true;
    return false;
}

/* Its notices were all raised when the sum was read. A profile beside the runs is none of them, and
 * neither is a run that was interrupted, whose missing tests would make their lines unsteady. */
static bool count_run(Run *run, const LoadPlan *plan, const char *input, Dataset *sum) {
    if (strcmp(input, "-") == 0 ||
        !(is_regular_file(input + (input[0] == '@')) || is_folder(input)))
        return FAIL(&run->error, "--runs reads each run twice, so %s has to be a file or a folder",
                    input);
    Notices *notices = run->notices;
    run->notices = notices_new();
    Dataset own = {0};
    bool ok = load_sum(run, plan, &input, 1, &own);
    if (own.coverage.files.count > 0 && !was_interrupted(run->notices)) {
        runs_count(sum, &own.coverage);
        notices_add(
            notices, &unlike_runs,
            own.coverage.stored.count > 0 && own.coverage.stored.count < sum->coverage.stored.count,
            "%s has %zu of %zu", input, own.coverage.stored.count, sum->coverage.stored.count);
    }
    dataset_free(&own);
    notices_free(run->notices);
    run->notices = notices;
    return ok;
}

bool load_runs(Run *run, const LoadPlan *plan, const char *const *inputs, size_t count,
               Dataset *sum) {
    LoadPlan own = *plan;
    own.read.graphs = runs_need_graphs(sum);
    own.needs_sources = false;
    own.tests = TESTS_IGNORED;
    Arena arena = {0};
    TextList runs = {0};
    for (size_t i = 0; i < count; i++)
        add_runs_of(inputs[i], &runs, &arena);
    if (!plan->read.earlier_build)
        notice_baseline_among(run, inputs, count, &arena);
    bool ok = true;
    runs_start(sum);
    VECTOR_EACH (const char *const, input, &runs)
        ok = ok && count_run(run, &own, *input, sum);
    runs_finish(sum);
    VECTOR_FREE(&runs);
    arena_free(&arena);
    return ok;
}
