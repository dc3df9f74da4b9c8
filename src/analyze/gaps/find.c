/* Three passes: the functions of each file claim uncovered lines, in parallel; the claims are
 * weighed; and each file's lines are gathered into gaps, in parallel again. */
#include "analyze/gaps/find.h"

#include "analyze/gaps/macro_uses.h"
#include "source/line_text.h"

typedef struct {
    Claims claims;         /* by this file's functions */
    const Claim **winners; /* for each of this file's line records */
    bool *arm_in_graph;    /* for each of its branch records, as in Gathering */
    Gaps gaps;
} FileWork;

typedef struct {
    ReasonFinder finder;
    Gathering gathering;
} Worker;

typedef struct {
    const GapSearch *search;
    GapVisitor visitor;
    FileWork *files;
    MacroUses *macro_uses;      /* for each file too */
    const FileCoverage **order; /* in which gaps are gathered */
    Worker *workers;
    Gaps *found;
} Work;

static bool claim_task(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Work *work = context;
    const FileCoverage *file = &work->search->coverage->files.items[index];
    work->files[index].winners = allocate_zeroed(file->records.lines.count, sizeof(Claim *));
    work->files[index].arm_in_graph = allocate_zeroed(file->records.branches.count, sizeof(bool));
    reasons_find(&work->workers[worker].finder, file, &work->files[index].claims);
    VECTOR_SHRINK(&work->files[index].claims.claims);
    return true;
}

static const Claim **winner_of(const Work *work, const Claim *claim) {
    const FileWork *file = &work->files[claim->file - work->search->coverage->files.items];
    return &file->winners[claim->line - claim->file->records.lines.items];
}

static void weigh_claims(Work *work) {
    size_t file_count = work->search->coverage->files.count;
    for (size_t i = 0; i < file_count; i++)
        VECTOR_EACH (const Claim, claim, &work->files[i].claims.claims)
            claim_weigh(claim, winner_of(work, claim));
}

/* An arm guards a gap if its reason won a line, or another graph did. */
static void find_guarding_arms(Work *work) {
    for (size_t i = 0; i < work->search->coverage->files.count; i++) {
        if (work->files[i].claims.arms.count == 0)
            continue;
        VECTOR_EACH (const Claim, claim, &work->files[i].claims.claims)
            for (uint32_t k = 0; k < claim->count; k++) {
                const Reason *won = winner_of(work, claim)[k]->reason;
                claim->reason->hides_lines |=
                    won == claim->reason || won->graph != claim->reason->graph;
            }
        VECTOR_EACH (const ReasonArm, arm, &work->files[i].claims.arms)
            if (arm->reason->hides_lines)
                work->files[arm->file - work->search->coverage->files.items]
                    .arm_in_graph[arm->record - arm->file->records.branches.items] = true;
        VECTOR_FREE(&work->files[i].claims.arms);
    }
}

static void add_statements(Gathering *gathering, SourceProvider sources) {
    const FileCoverage *other_file = NULL; /* for guards that inlining took out of the gap's file */
    SourceText other_source = {0};
    const Guard *last = NULL; /* the arms of one line follow each other */
    VECTOR_EACH (OpenGap, open, &gathering->gaps) {
        Guard *guard = &open->gap.guard;
        if (!guard->file)
            continue;
        if (last && last->file == guard->file && last->code_line == guard->code_line) {
            guard->statement = last->statement;
            continue;
        }
        if (guard->file != gathering->file && guard->file != other_file) {
            other_file = guard->file;
            sources.load(sources.context, other_file->path, &other_source);
        }
        const SourceText *source =
            guard->file == gathering->file ? &gathering->source : &other_source;
        gathering->scratch.size = 0;
        text_join(&gathering->scratch, source, text_statement(source, guard->code_line));
        guard->statement = arena_copy(gathering->arena, buffer_str(&gathering->scratch));
        last = guard;
    }
    source_free(&other_source);
}

static int largest_first(const void *left, const void *right) {
    const FileCoverage *a = *(const FileCoverage *const *)left;
    const FileCoverage *b = *(const FileCoverage *const *)right;
    return a->source_size != b->source_size ? ORDER_OF(b->source_size, a->source_size)
                                            : ORDER_OF(a, b);
}

static bool gather_task(void *context, size_t turn, unsigned worker, Error *error) {
    (void)error;
    Work *work = context;
    const GapSearch *search = work->search;
    const FileCoverage *file = work->order[turn];
    size_t index = (size_t)(file - search->coverage->files.items);

    Gathering *gathering = &work->workers[worker].gathering;
    gathering->arm_in_graph = work->files[index].arm_in_graph;
    gather_open(gathering, file, search->sources);
    gather_lines(gathering, work->files[index].winners);
    gather_lineless(gathering);
    gather_add_ids(gathering);
    add_statements(gathering, search->sources);
    macro_uses_read(&work->macro_uses[index], gathering);
    Gaps *gaps = &work->files[index].gaps;
    VECTOR_RESERVE(gaps, gathering->gaps.count);
    VECTOR_EACH (const OpenGap, open, &gathering->gaps)
        VECTOR_PUSH(gaps, open->gap);
    work->visitor.visit(work->visitor.context,
                        &(FileGaps){file, index, &gathering->source, &gathering->tokens,
                                    gaps->items, gaps->count, gathering->arena});
    free(work->files[index].winners);
    free(work->files[index].arm_in_graph);
    if (gathering->source.bytes.size > MAX_KEPT_SOURCE_BYTES) {
        gather_free(gathering);
        *gathering = (Gathering){.arena = gathering->arena};
    }
    return true;
}

static bool move_gaps(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Work *work = context;
    Gaps *gaps = &work->files[index].gaps;
    if (gaps->count > 0)
        memcpy(work->found->items + work->macro_uses[index].first_gap, gaps->items,
               gaps->count * sizeof(Gap));
    VECTOR_FREE(gaps);
    VECTOR_FREE(&work->files[index].claims.claims);
    return true;
}

void gaps_find(const GapSearch *search, GapVisitor visitor, Gaps *found, Arenas *arenas) {
    size_t file_count = search->coverage->files.count;
    unsigned jobs = search->workers.jobs;
    Work work = {search,
                 visitor,
                 allocate_zeroed(file_count, sizeof(FileWork)),
                 allocate_zeroed(file_count, sizeof(MacroUses)),
                 allocate(file_count, sizeof(const FileCoverage *)),
                 allocate_zeroed(jobs, sizeof(Worker)),
                 found};
    VECTOR_ZEROED(arenas, (size_t)jobs);
    for (unsigned i = 0; i < jobs; i++) {
        work.workers[i].finder.coverage = search->coverage;
        work.workers[i].gathering.arena = &arenas->items[i];
    }
    for (size_t i = 0; i < file_count; i++)
        work.order[i] = &search->coverage->files.items[i];
    qsort(work.order, file_count, sizeof(const FileCoverage *), largest_first);

    Error never;
    parallel_for(search->workers, NULL, file_count, claim_task, &work, &never);
    weigh_claims(&work);
    find_guarding_arms(&work);
    parallel_for(search->workers, "Finding gaps", file_count, gather_task, &work, &never);
    for (unsigned i = 0; i < jobs; i++) {
        reason_finder_free(&work.workers[i].finder);
        gather_free(&work.workers[i].gathering);
    }
    memory_give_back();
    for (size_t i = 0; i < file_count; i++) {
        work.macro_uses[i].first_gap = found->count;
        found->count += work.files[i].gaps.count;
    }
    VECTOR_RESERVE(found, found->count);
    parallel_for(search->workers, NULL, file_count, move_gaps, &work, &never);
    macro_uses_tie(work.macro_uses, file_count, found->items);
    free(work.workers);
    free(work.macro_uses);
    free(work.files);
    free(work.order);
}
