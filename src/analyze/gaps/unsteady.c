#include "analyze/gaps/unsteady.h"

#include "analyze/gaps/gather.h"

enum { MAX_RECORDS_BACK = 32, MAX_LABELS = 8 };

typedef struct {
    const GapSearch *search;
    UnsteadyFile *files;
    Gathering *gatherings; /* one for each worker */
    Map calls;             /* the sets of runs that called some function, by their hashes */
} Work;

/* The outermost function around the place that was called in just its runs. */
static const FunctionCount *function_called_with(const FileCoverage *file,
                                                 const UnsteadyPlace *place) {
    const FunctionCounts *all = &file->records.functions;
    const FunctionCount *found = NULL;
    size_t end = functions_from(all, place->line + 1);
    for (int back = 0; end > 0 && back < MAX_RECORDS_BACK; back++) {
        size_t first = functions_from(all, all->items[end - 1].line);
        uint64_t runs = 0; /* that called any instance */
        for (size_t run = 0; run < file_run_count(file); run++) {
            bool called = false;
            for (size_t i = first; i < end; i++)
                called |= row_has(hits_in_run(file, run).row,
                                  function_bit(&file->records, &all->items[i]));
            runs = map_key(runs, 1 + called);
        }
        if (runs == place->runs && function_last_line(&file->records, first) >= place->line)
            found = &all->items[first];
        end = first;
    }
    return found;
}

/* Without a condition, the nearest arm above that just those runs took is the best guess. */
static Guard guess_guard(const Gap *gap, uint64_t runs) {
    const Records *records = &gap->file->records;
    size_t end = branches_from(&records->branches, gap->line + 1);
    for (size_t i = end; i-- > end - LESSER(end, MAX_RECORDS_BACK);) {
        const BranchCount *arm = &records->branches.items[i];
        if ((!gap->function || arm->line >= gap->function->line) &&
            hash_runs(gap->file, arm_bit(records, arm)) == runs)
            return (Guard){gap->file, .line = arm->line};
    }
    return (Guard){0};
}

/* "case A or case B" */
static Str labels_text(Gathering *gathering, const Arrivals *arrivals, Origin origin) {
    const Term *first = &arrivals->outcomes.terms.items[origin.goal.term];
    gathering->scratch.size = 0;
    for (const Term *label = first; label <= first + LESSER(origin.more_labels, MAX_LABELS - 1);
         label++) {
        buffer_add_text(&gathering->scratch, label > first ? " or " : "");
        label_add_text(&gathering->scratch, &arrivals->outcomes.flow, label);
    }
    buffer_add_text(&gathering->scratch, origin.more_labels >= MAX_LABELS ? " or ..." : "");
    return arena_copy(gathering->arena, buffer_str(&gathering->scratch));
}

static Gap *settle(Gathering *gathering, Gap gap, Origin origin) {
    gap.file = gap.function_file = gathering->file;
    gap.function = function_around(&gap.file->records, gap.line);
    gap.last_line = gap.line;
    OpenGap open = {gap, .stop.guessed = true, .origin = origin};
    gather_settle(gathering, &open);
    if (origin.more_labels > 0)
        open.gap.guard.condition.needs =
            labels_text(gathering, gather_arrivals(gathering, &gap), origin);
    Gap *kept = ARENA_NEW(gathering->arena, Gap, 1);
    *kept = open.gap;
    return kept;
}

/* `missed` is the row of all that the other runs hit. */
static Gap *gap_of_line(Gathering *gathering, const UnsteadyPlace *place, const uint64_t *missed) {
    Gap blank = {.kind = GAP_BRANCH,
                 .line = place->line,
                 .in_macro = gather_is_in_macro(gathering, place->line)};
    Arrivals *arrivals = gather_arrivals(gathering, &blank);
    if (arrivals->hits.row != missed)
        arrivals_start(arrivals, missed);
    Origin origin = decider_of(arrivals, place->line, place->runs);
    if (origin.goal.decision != 0)
        return settle(gathering, blank, origin);
    /* It may still follow a call. */
    origin = origin_of(arrivals, tokens_from_line(arrivals->outcomes.tokens, place->line));
    Gap *gap = settle(gathering, blank, origin.goal.decision ? NO_ORIGIN : origin);
    const FunctionCount *function = function_called_with(gap->file, place);
    if (function && !gap->in_macro) {
        gap->kind = GAP_FUNCTION;
        gap->function = function;
    } else if (!gap->guard.file) {
        gap->guard = guess_guard(gap, place->runs);
    }
    return gap;
}

/* Of all the lines that exactly the same runs hit as the first. */
static void find_guards(Gathering *gathering, UnsteadyPlace *first, const UnsteadyPlace *end) {
    const FileCoverage *file = gathering->file;
    size_t bit = lines_from(&file->records.lines, first->line),
           words = run_row_words(&file->records);
    uint64_t *missed = allocate_zeroed(words, sizeof *missed);
    for (size_t run = 0; run < file_run_count(file); run++)
        for (size_t i = 0; i < words && !row_has(hits_in_run(file, run).row, bit); i++)
            missed[i] |= hits_in_run(file, run).row[i];
    Gap *last = NULL; /* lines of one function that have no guard share a gap */
    for (UnsteadyPlace *place = first; place < end; place++) {
        if (place->runs != first->runs)
            continue;
        place->gap = gap_of_line(gathering, place, missed);
        if (place->gap->guard.file)
            continue;
        if (!last || last->function != place->gap->function || last->kind != place->gap->kind)
            last = place->gap;
        place->gap = last;
    }
    gathering->in_code.hits.row = gathering->in_macros.hits.row = NULL;
    free(missed);
}

/* A function that only some runs called may hang on an outcome that hides no line. */
static void find_outcomes(Gathering *gathering, const Map *calls, UnsteadyPlaces *places) {
    Outcomes *outcomes = &gathering->in_code.outcomes;
    for (uint32_t i = 0; i < outcomes->flow.decisions.count; i++) {
        const Decision *decision = &outcomes->flow.decisions.items[i];
        uint32_t root = outcomes_root(outcomes, i);
        for (uint32_t term = root; term < outcomes->terms.items[root].end; term++)
            for (int value = 0; value < 2; value++) {
                Goal goal = {i + 1, term, value == 1};
                uint64_t runs = hash_runs_that_met(outcomes, goal);
                if (!map_has(calls, runs))
                    continue;
                LineRange lines = decision_span(&outcomes->flow, decision);
                Gap *gap = settle(gathering, (Gap){.kind = GAP_ARM, .line = lines.last},
                                  (Origin){goal, .step = decision->step + 1});
                VECTOR_PUSH(places, (UnsteadyPlace){gap, runs, lines.first});
            }
    }
}

static int compare_places(const void *left, const void *right) {
    const UnsteadyPlace *a = left, *b = right;
    const Condition *p = &a->gap->guard.condition, *q = &b->gap->guard.condition;
    if (a->line != b->line || p->end_token != q->end_token)
        return ORDER_OF(map_pair(a->line, p->end_token), map_pair(b->line, q->end_token));
    return p->first_token != q->first_token ? ORDER_OF(p->first_token, q->first_token)
                                            : str_compare(p->needs, q->needs);
}

static bool file_task(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Work *work = context;
    Gathering *gathering = &work->gatherings[worker];
    const FileCoverage *file = &work->search->coverage->files.items[index];
    UnsteadyFile *found = &work->files[index];
    bool may_call = false;
    VECTOR_EACH (const BranchCount, arm, &file->records.branches)
        may_call = may_call || map_has(&work->calls, hash_runs(file, arm_bit(&file->records, arm)));
    if (!may_call && file->unsteady.count == 0)
        return true;
    gather_open(gathering, file, work->search->sources);
    if (may_call)
        find_outcomes(gathering, &work->calls, &found->arms);
    VECTOR_SORT(&found->arms, compare_places);
    VECTOR_EACH (const LineCount, line, &file->unsteady)
        VECTOR_PUSH(&found->lines,
                    (UnsteadyPlace){NULL,
                                    hash_runs(file, lines_from(&file->records.lines, line->line)),
                                    line->line});
    VECTOR_EACH (UnsteadyPlace, place, &found->lines)
        if (!place->gap)
            find_guards(gathering, place, found->lines.items + found->lines.count);
    return true;
}

UnsteadyFile *unsteady_guards(const GapSearch *search, Arenas *arenas) {
    const Coverage *coverage = search->coverage;
    Work work = {search, allocate_zeroed(coverage->files.count, sizeof(UnsteadyFile)),
                 allocate_zeroed(search->workers.jobs, sizeof(Gathering)), .calls = {0}};
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            if (is_unsteady(file, function_bit(&file->records, function)))
                map_set(&work.calls, hash_runs(file, function_bit(&file->records, function)), 0);
    VECTOR_ZEROED(arenas, (size_t)search->workers.jobs);
    for (unsigned i = 0; i < search->workers.jobs; i++)
        work.gatherings[i].arena = &arenas->items[i];
    Error never;
    parallel_for(search->workers, NULL, coverage->files.count, file_task, &work, &never);
    for (unsigned i = 0; i < search->workers.jobs; i++)
        gather_free(&work.gatherings[i]);
    free(work.gatherings);
    map_free(&work.calls);
    return work.files;
}
