/* Compiler notes (.gcno) with their counters (.gcda), read without gcov. */
#include "read/gcov/native.h"

#include "read/formats.h"
#include "read/gcov/notes.h"
#include "read/gcov/object.h"
#include "read/gcov/packed.h"
#include "read/gcov/replay.h"
#include "read/gcov/solve.h"
#include "read/gcov_tool.h"

static const NoticeKind stale_counters = {
    "stale-counters",
    "counter files are from another build than their notes; their counts are not used",
    "delete the .gcda files and run the tests again", NOTICE_FAILS_GATES};
static const NoticeKind empty_counters = {
    "empty-counters", "counter files are empty, so their objects count as never run",
    "the program was killed or the disk was full: run the tests again", NOTICE_FAILS_GATES};

static const NoticeKind unmarked_exceptions = {
    "unmarked-exceptions", "clang's notes do not mark exception arms, so those stay in the counts",
    "clang's source-based coverage has none: -fprofile-instr-generate -fcoverage-mapping",
    NOTICE_EXPECTED};

typedef struct {
    Reading *reading;
    Notes notes;
    CounterFile counters;
    bool has_sum;   /* `counters` is borrowed, and complete */
    Replay *replay; /* may be NULL */
    Solver solver;
    Object object;
    size_t function_count;
    bool last_lacks_arcs; /* though its checksums say that it is the one that ran */
} Pair;

static void describe_compiler(const Pair *pair) {
    Buffer text = {0};
    if (pair->notes.by_clang)
        buffer_add_text(&text, "clang");
    else
        buffer_format(&text, "GCC %u.%u", pair->notes.layout.major, pair->notes.layout.minor);
    pair->reading->note->detail = name_intern(pair->reading->names, buffer_str(&text));
    buffer_free(&text);
}

static void mark_stale(Pair *pair) {
    pair->reading->note->outcome = INPUT_STALE;
    notices_add(pair->reading->notices, &stale_counters, 1, "%s", pair->reading->counters_path);
}

static bool has_counts(const Pair *pair) {
    return pair->reading->note->outcome == INPUT_READ;
}

static const char *counters_path(const Reading *reading) {
    return reading->options->ignore_counters ? NULL : reading->counters_path;
}

static bool read_counters(Pair *pair, Error *error) {
    if (pair->has_sum)
        return true;
    const char *path = counters_path(pair->reading);
    if (path != NULL && !counter_file_read(&pair->counters, path, &pair->notes.layout, error))
        return false;
    notices_add(pair->reading->notices, &empty_counters, pair->counters.empty, "%s",
                path ? path : "");
    if (path == NULL || pair->counters.empty)
        pair->reading->note->outcome = INPUT_UNRUN;
    else if (!counter_file_matches(&pair->counters, &pair->notes.layout))
        mark_stale(pair);
    return true;
}

/* Some versions of GCC mark the body of a coroutine as their own, and gcov then hides it. */
static void reveal_coroutine(NotedFunction *function) {
    if (!function->artificial || !str_ends_with(buffer_str(&function->symbol), STR(".actor")))
        return;
    function->artificial = false;
    VECTOR_EACH (const LineRun, run, &function->runs)
        for (uint32_t i = 0; run->source == function->source && i < run->line_count; i++)
            function->end_line =
                GREATER(function->end_line, function->lines.items[run->first_line + i]);
}

static bool add_function(Pair *pair, Error *error) {
    NotedFunction *function = &pair->notes.function;
    reveal_coroutine(function);
    pair->function_count++;
    const FunctionCounters *counters =
        has_counts(pair) ? counter_file_find(&pair->counters, function->ident) : NULL;
    pair->last_lacks_arcs = counters != NULL && checksums_match(counters, function) &&
                            counters->arcs.count > function->counted_arcs;
    if (counters != NULL && !counters_fit(counters, function)) {
        mark_stale(pair);
        counters = NULL;
    }
    if (function->artificial || !function->touches_kept_source)
        return true;
    /* Once an object has run, gcov drops its functions that have no counter at all. */
    bool counted = function->counted_arcs > 0 || function->by_clang || !has_counts(pair);
    if (pair->replay)
        replay_keep(pair->replay, function, counted);
    InstanceKey key = instance_key(function, counters);
    if (counted && object_repeat_function(&pair->object, function, key))
        return true;
    if (counted && !function_solve(&pair->solver, function, counters, &pair->counters.layout))
        return FAIL_AT_BYTE(pair->notes.input, function->offset, error,
                            "the flow graph of %.*s has no solution; the file is cut or damaged",
                            STR_SHOWN(buffer_str(&function->symbol)));
    object_add_function(&pair->object, function, counted, key);
    return true;
}

static bool is_skipped(const Pair *pair) {
    InputNote *note = pair->reading->note;
    bool skipped = pair->reading->options->skip_unrun && !has_counts(pair);
    if (skipped && note->outcome == INPUT_UNRUN) {
        note->outcome = INPUT_LEFT_OUT;
        note->detail = name_intern(pair->reading->names, STR("never ran"));
    }
    return skipped;
}

static bool read_pair(Pair *pair, Error *error) {
    describe_compiler(pair);
    notices_add(pair->reading->notices, &unmarked_exceptions,
                pair->notes.by_clang && pair->reading->options->needs_exception_arms, "%s",
                input_name(pair->reading->input));
    if (!read_counters(pair, error))
        return false;
    for (bool found = !is_skipped(pair); found;)
        if (!notes_next_function(&pair->notes, &found, error) ||
            (found && !add_function(pair, error)))
            return false;
    if (pair->last_lacks_arcs)
        return FAIL_AT_BYTE(pair->notes.input, pair->notes.function.offset, error,
                            "the file ends in the middle of a function");
    if (is_skipped(pair))
        return true;
    const CounterFile *counters = &pair->counters;
    /* The Linux kernel writes no end mark, but then it writes every function. */
    if (has_counts(pair) && !counters->terminated &&
        counters->function_records < pair->function_count)
        return FAIL_AT_BYTE(counters->input, input_offset(counters->input), error,
                            "the file ends after %zu of %zu functions", counters->function_records,
                            pair->function_count);
    if (has_counts(pair) && counters->functions.count > pair->function_count)
        return FAIL_AT_BYTE(pair->notes.input,
                            input_offset(pair->notes.input) + pair->notes.parsed_bytes, error,
                            "the file ends after %zu of %zu functions", pair->function_count,
                            counters->functions.count);
    size_t negative = object_deliver(&pair->object, !has_counts(pair));
    if (has_counts(pair) && (negative > 0 || pair->solver.saw_negative))
        notices_add(pair->reading->notices, &negative_counts_notice, GREATER(negative, 1), "%s",
                    pair->reading->counters_path);
    return true;
}

static bool read_unknown_version(Reading *reading, const Layout *layout, Error *error) {
    const char *path = input_plain_path(reading->input);
    if (reading->options->gcov_tool != NULL && path != NULL)
        return gcov_tool_read(reading, path, counters_path(reading), error);
    char tag[] = {(char)(layout->version >> 24), (char)(layout->version >> 16),
                  (char)(layout->version >> 8), (char)layout->version, '\0'};
    return FAIL_AT_BYTE(reading->input, WORD_BYTES, error,
                        "unknown version '%s' (GCC %u.%u); covlap reads GCC 8 to 16 and clang by "
                        "itself, so name this compiler's gcov with --gcov-tool",
                        tag, layout->major, layout->minor);
}

static bool has_magic(Str head, uint32_t magic) {
    Layout layout;
    return layout_read(head, magic, &layout);
}

static bool read_gcno(Reading *reading, Error *error) {
    if (has_magic(input_peek(reading->input, 4 * WORD_BYTES), MAGIC_COUNTERS))
        return FAIL(error,
                    "%s: counters are found through their notes: name the file NAME.gcda and put "
                    "NAME.gcno beside it",
                    input_name(reading->input));
    Pair pair = {.reading = reading,
                 .object = {.reading = reading, .sources = &pair.notes.sources}};

    bool known = false;
    bool ok = notes_open(&pair.notes, reading, &known, error) &&
              (known ? read_pair(&pair, error)
                     : read_unknown_version(reading, &pair.notes.layout, error));
    object_free(&pair.object);
    solver_free(&pair.solver);
    counter_file_free(&pair.counters);
    notes_close(&pair.notes);
    return ok;
}

bool gcno_read_tests(Reading *reading, const Name *original, const TestCounterList *tests,
                     Error *error) {
    CounterSum sum = {.file.terminated = true};
    VECTOR_EACH (const TestCounters, test, tests)
        counter_sum_add(&sum, test->packed);
    Replay replay = {0};
    Pair pair = {
        .reading = reading,
        .counters = sum.file,
        .has_sum = tests->count > 0,
        .replay = tests->count > 0 && reading->sink->tests != TESTS_IGNORED ? &replay : NULL,
        .object = {.reading = reading, .sources = &pair.notes.sources, .share = SHARE_TOTAL}};
    if (sum.disagrees)
        mark_stale(&pair);
    bool known = false, ok = notes_open(&pair.notes, reading, &known, error);
    pair.notes.sources.original = original;
    ok = ok && (known ? read_pair(&pair, error)
                      : FAIL(error, "%s: 'covlap run' does not know this compiler's version",
                             original->text));
    for (size_t i = 0; ok && pair.replay && has_counts(&pair) && i < tests->count; i++)
        replay_test(&replay, &pair.notes.sources, &tests->items[i]);
    replay_free(&replay);
    object_free(&pair.object);
    solver_free(&pair.solver);
    counter_sum_free(&sum);
    notes_close(&pair.notes);
    return ok;
}

static bool recognise_gcno(Str head) {
    return has_magic(head, MAGIC_NOTES) || has_magic(head, MAGIC_COUNTERS);
}

const InputFormat gcno_format = {"gcno", ".gcno .gcda", recognise_gcno, read_gcno, NULL};
