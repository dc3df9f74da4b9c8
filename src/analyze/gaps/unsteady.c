#include "analyze/gaps/unsteady.h"

#include "analyze/gaps/guard.h"

typedef struct {
    Gathering gathering;
    ReasonFinder finder;
    Arena reasons;
    Claims claims;
    VECTOR(const Claim *) winners;
    Records missed;     /* the file's, with the counts of the runs that missed the lines at hand */
    RunHits row;        /* of those runs */
    VECTOR(Gap *) kept; /* for each of the gathering's gaps */
} Worker;

typedef struct {
    const GapSearch *search;
    UnsteadyFile *files;
    Worker *workers;
    Map calls; /* the sets of runs that called some function, by their hashes */
} Work;

static const uint64_t *row_of(const FileCoverage *file, size_t run) {
    return file->run_hits.items + run * run_row_words(&file->records);
}

static size_t runs_of(const FileCoverage *file) {
    return file->run_hits.count / run_row_words(&file->records);
}

static uint64_t hash_runs(const FileCoverage *file, size_t bit) {
    uint64_t hash = 0;
    for (size_t run = 0; run < runs_of(file); run++) {
        hash = (hash + row_has(row_of(file, run), bit) + 1) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash;
}

static void add_up_missed(Worker *worker, const FileCoverage *file, size_t wanted) {
    VECTOR_ZEROED(&worker->row, run_row_words(&file->records));
    for (size_t run = 0; run < runs_of(file); run++)
        for (size_t i = 0; i < worker->row.count && !row_has(row_of(file, run), wanted); i++)
            worker->row.items[i] |= row_of(file, run)[i];
    size_t bit = 0;
#define COPY(kind, field)                                                                          \
    worker->missed.kind.count = 0;                                                                 \
    VECTOR_APPEND(&worker->missed.kind, file->records.kind.items, file->records.kind.count);       \
    for (size_t i = 0; i < file->records.kind.count; i++)                                          \
        worker->missed.kind.items[i].field *= row_has(worker->row.items, bit++);
    EACH_COUNTED_KIND(COPY)
#undef COPY
}

static void gather_missed(Worker *worker, const FileCoverage *missed) {
    worker->claims.claims.count = worker->claims.arms.count = 0;
    arena_reset(&worker->reasons);
    reasons_find(&worker->finder, missed, &worker->claims);
    VECTOR_ZEROED(&worker->winners, missed->records.lines.count);
    VECTOR_EACH (const Claim, claim, &worker->claims.claims)
        if (claim->file == missed)
            claim_weigh(claim, &worker->winners.items[claim->line - missed->records.lines.items]);
    gather_lines(&worker->gathering, missed, worker->row.items, worker->winners.items);
    VECTOR_ZEROED(&worker->kept, worker->gathering.gaps.count);
}

/* Where one way leads to the gap, every run that got there took it. */
static bool was_met_in_the_others(Gathering *gathering, const OpenGap *open, size_t bit,
                                  bool one_way) {
    const FileCoverage *file = gathering->outcomes.file;
    for (size_t run = 0; run < runs_of(file); run++) {
        Answer met =
            row_has(row_of(file, run), bit)
                ? guard_was_met(gathering, open, &(Hits){&file->records, row_of(file, run)})
                : ANSWER_YES;
        if (met == ANSWER_NO || (met == ANSWER_UNKNOWN && !one_way))
            return false;
    }
    return true;
}

static bool line_has_one_way(const Gathering *gathering, uint32_t line) {
    const Tokens *code = &gathering->tokens.code;
    for (uint32_t at = tokens_from_line(&gathering->tokens, line) + 1; token_line(code, at) == line;
         at++)
        if (token_is_among(code, at, " else case default "))
            return false;
    return true;
}

static Gap *keep(Gathering *gathering, const OpenGap *open, size_t bit, uint32_t line) {
    const FileCoverage *file = gathering->outcomes.file, *missed = gathering->file;
    Gap *gap = ARENA_NEW(gathering->arena, Gap, 1);
    *gap = open->gap;
    bool one_way =
        !open->origin.several && !open->stop.several && line_has_one_way(gathering, line);
    if (!was_met_in_the_others(gathering, open, bit, one_way))
        gap->guard.condition = (Condition){0};
    if (gap->function && gap->function_file == missed)
        gap->function =
            file->records.functions.items + (gap->function - missed->records.functions.items);
    gap->function_file = gap->function_file == missed ? file : gap->function_file;
    gap->guard.file = gap->guard.file == missed ? file : gap->guard.file;
    gap->file = file;
    return gap;
}

typedef struct {
    Outcomes *outcomes;
    size_t bit;
} Wanted;

static bool is_met_in_just_those_runs(void *context, Goal goal) {
    const Wanted *wanted = context;
    const FileCoverage *file = wanted->outcomes->file;
    for (size_t run = 0; run < runs_of(file); run++)
        if (goal_was_met(wanted->outcomes, &(Hits){&file->records, row_of(file, run)}, goal) !=
            (row_has(row_of(file, run), wanted->bit) ? ANSWER_YES : ANSWER_NO))
            return false;
    return true;
}

/* Where several ways lead to a line, the runs that hit it may all have taken another. */
static void try_other_ways(Gathering *gathering, OpenGap open, size_t bit, UnsteadyPlace *place) {
    Wanted wanted = {&gathering->outcomes, bit};
    if (!open.gap.in_macro)
        open.origin =
            origin_search(&gathering->arrivals, tokens_from_line(&gathering->tokens, place->line),
                          is_met_in_just_those_runs, &wanted);
    if (open.origin.step == 0 || open.gap.in_macro)
        return;
    open.gap.kind = GAP_BRANCH;
    guard_settle(gathering, &open);
    place->gap = keep(gathering, &open, bit, place->line);
}

static size_t line_bit(const FileCoverage *file, uint32_t line) {
    return lines_from(&file->records.lines, line);
}

/* A function that only some runs called may hang on an arm that hides no line. */
static void add_arms(Worker *worker, UnsteadyFile *found, uint64_t runs) {
    Gathering *gathering = &worker->gathering;
    const FileCoverage *file = gathering->outcomes.file;
    size_t first = gathering->gaps.count;
    VECTOR_ZEROED(&gathering->arm_has_gap, file->records.branches.count);
    gather_lineless(gathering);
    for (size_t i = first; i < gathering->gaps.count; i++) {
        const OpenGap *open = &gathering->gaps.items[i];
        if (!open->stop.arm || open->gap.guard.condition.text.size == 0)
            continue;
        size_t bit = arm_bit(&gathering->file->records, open->stop.arm);
        if (hash_runs(file, bit) == runs)
            VECTOR_PUSH(&found->arms, (UnsteadyPlace){keep(gathering, open, bit, open->gap.line),
                                                      runs, open->gap.guard.condition.lines.first});
    }
}

/* Of all the places that exactly the same runs hit as the record with this bit. */
static void find_guards(Worker *worker, UnsteadyFile *found, size_t bit) {
    Gathering *gathering = &worker->gathering;
    const FileCoverage *file = gathering->outcomes.file;
    uint64_t runs = hash_runs(file, bit);
    add_up_missed(worker, file, bit);
    FileCoverage missed = *file;
    missed.records = worker->missed;
    gather_missed(worker, &missed);
    VECTOR_EACH (UnsteadyPlace, place, &found->lines) {
        if (place->runs != runs)
            continue;
        uint32_t index = gathering->gap_numbers.items[line_bit(file, place->line)] - 1;
        if (!worker->kept.items[index])
            worker->kept.items[index] =
                keep(gathering, &gathering->gaps.items[index], bit, place->line);
        place->gap = worker->kept.items[index];
        if (place->gap->guard.condition.text.size == 0)
            try_other_ways(gathering, gathering->gaps.items[index], bit, place);
    }
    add_arms(worker, found, runs);
}

static bool is_unsteady(const FileCoverage *file, size_t bit) {
    size_t hits = 0;
    for (size_t run = 0; run < runs_of(file); run++)
        hits += row_has(row_of(file, run), bit);
    return hits > 0 && hits < runs_of(file);
}

static int compare_places(const void *left, const void *right) {
    const UnsteadyPlace *a = left, *b = right;
    return ORDER_OF(map_pair(a->line, a->gap->guard.condition.first_token),
                    map_pair(b->line, b->gap->guard.condition.first_token));
}

static bool file_task(void *context, size_t index, unsigned number, Error *error) {
    (void)error;
    Work *work = context;
    Worker *worker = &work->workers[number];
    const FileCoverage *file = &work->search->coverage->files.items[index];
    UnsteadyFile *found = &work->files[index];
    Indices bits = {0}; /* one for each set of runs */
    Map known = {0};
    VECTOR_EACH (const LineCount, line, &file->unsteady) {
        size_t bit = line_bit(file, line->line);
        VECTOR_PUSH(&found->lines, (UnsteadyPlace){NULL, hash_runs(file, bit), line->line});
        if (map_index(&known, VECTOR_LAST(&found->lines).runs, bits.count) == bits.count)
            VECTOR_PUSH(&bits, (uint32_t)bit);
    }
    VECTOR_EACH (const BranchCount, arm, &file->records.branches) {
        size_t bit = arm_bit(&file->records, arm);
        if (is_unsteady(file, bit) && map_get(&work->calls, hash_runs(file, bit)) != MAP_ABSENT &&
            map_index(&known, hash_runs(file, bit), bits.count) == bits.count)
            VECTOR_PUSH(&bits, (uint32_t)bit);
    }
    if (bits.count > 0)
        gather_open(&worker->gathering, file, work->search->sources);
    VECTOR_EACH (const uint32_t, bit, &bits)
        find_guards(worker, found, *bit);
    VECTOR_SORT(&found->arms, compare_places);
    VECTOR_FREE(&bits);
    map_free(&known);
    return true;
}

static void worker_free(Worker *worker) {
    gather_free(&worker->gathering);
    reason_finder_free(&worker->finder);
    arena_free(&worker->reasons);
    VECTOR_FREE(&worker->claims.claims);
    VECTOR_FREE(&worker->claims.arms);
    VECTOR_FREE(&worker->winners);
    worker->missed.functions.count = 0; /* their graphs are borrowed */
    records_free(&worker->missed);
    VECTOR_FREE(&worker->row);
    VECTOR_FREE(&worker->kept);
}

UnsteadyFile *unsteady_guards(const GapSearch *search, Arenas *arenas) {
    const Coverage *coverage = search->coverage;
    Work work = {search, allocate_zeroed(coverage->files.count, sizeof(UnsteadyFile)),
                 allocate_zeroed(search->workers.jobs, sizeof(Worker)), .calls = {0}};
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            if (is_unsteady(file, function_bit(&file->records, function)))
                map_set(&work.calls, hash_runs(file, function_bit(&file->records, function)), 0);
    VECTOR_ZEROED(arenas, (size_t)search->workers.jobs);
    for (unsigned i = 0; i < search->workers.jobs; i++) {
        work.workers[i].gathering.arena = &arenas->items[i];
        work.workers[i].finder = (ReasonFinder){coverage, .arena = &work.workers[i].reasons};
    }
    Error never;
    parallel_for(search->workers, NULL, coverage->files.count, file_task, &work, &never);
    for (unsigned i = 0; i < search->workers.jobs; i++)
        worker_free(&work.workers[i]);
    free(work.workers);
    map_free(&work.calls);
    return work.files;
}
