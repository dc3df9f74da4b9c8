/* Three passes: the functions of each file claim uncovered lines, in parallel; the claims are
 * weighed; and each file's lines are gathered into gaps, in parallel again. */
#include "analyze/gaps/find.h"

#include "analyze/gaps/draft.h"
#include "base/number.h"

typedef struct {
    Claims claims;         /* by this file's functions */
    const Claim **winners; /* for each of this file's line records */
    Gaps gaps;
} FileWork;

typedef struct {
    const GapSearch *search;
    FileWork *files;
    ReasonFinder *finders; /* these three have an item for each worker */
    Arena *reason_arenas;
    Draft *drafts;
    Map guarding_arms;
    GapVisitor visitor;
} Work;

static bool claim_task(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Work *work = context;
    const FileCoverage *file = &work->search->coverage->files.items[index];
    work->files[index].winners = allocate_zeroed(file->records.lines.count, sizeof(Claim *));
    reasons_find(&work->finders[worker], file, &work->files[index].claims);
    return true;
}

static bool is_same_reason(const Reason *a, const Reason *b) {
    return a->graph != b->graph && a->kind == b->kind && a->guard.file == b->guard.file &&
           a->guard.line == b->guard.line && a->function_file == b->function_file &&
           a->function->line == b->function->line;
}

/* Instances that claim one line for one reason give one gap, even if one has a line more. */
static void join_instances(Reason *first, Reason *later) {
    first = first->same_as ? first->same_as : first;
    if (later->same_as || !is_same_reason(first, later))
        return;
    later->same_as = first;
    first->guard.hits = first->own_hits && later->own_hits
                            ? saturating_add(first->guard.hits, later->guard.hits)
                            : GREATER(first->guard.hits, later->guard.hits);
    first->own_hits &= later->own_hits;
}

static const Claim **winner_of(const Work *work, const Claim *claim) {
    const FileWork *file = &work->files[claim->file - work->search->coverage->files.items];
    return &file->winners[claim->line - claim->file->records.lines.items];
}

static void weigh_claims(Work *work) {
    size_t file_count = work->search->coverage->files.count;
    for (size_t i = 0; i < file_count; i++)
        VECTOR_EACH (const Claim, claim, &work->files[i].claims.claims) {
            const Claim **winner = winner_of(work, claim);
            if (!*winner || claim->strength < (*winner)->strength)
                *winner = claim;
            else if (claim->strength == (*winner)->strength)
                join_instances((*winner)->reason, claim->reason);
        }
}

/* An arm guards a gap if its reason won a line, or another graph did. */
static void find_guarding_arms(Work *work) {
    for (size_t i = 0; i < work->search->coverage->files.count; i++) {
        if (work->files[i].claims.arms.count == 0)
            continue;
        VECTOR_EACH (const Claim, claim, &work->files[i].claims.claims) {
            const Claim *winner = *winner_of(work, claim);
            claim->reason->hides_lines |=
                winner->reason == claim->reason || winner->reason->graph != claim->reason->graph;
        }
        VECTOR_EACH (const ReasonArm, arm, &work->files[i].claims.arms)
            if (arm->reason->hides_lines)
                map_set(&work->guarding_arms, arm_key(arm->record), 0);
    }
}

static bool gather_task(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Work *work = context;
    const GapSearch *search = work->search;
    const FileCoverage *file = &search->coverage->files.items[index];

    Draft *draft = &work->drafts[worker];
    draft->file = file;
    draft->gaps.count = 0;
    VECTOR_ZEROED(&draft->gap_numbers, file->records.lines.count);
    map_free(&draft->inferred_arms);
    search->sources.load(search->sources.context, file->path, &draft->source);

    file_tokens_read(&draft->tokens, &draft->source, name_str(file->path));
    unmet_start(&draft->unmet, &draft->tokens, &file->records, draft->arena);
    draft_add_claimed(draft, work->files[index].winners);
    draft_add_inferred(draft);
    draft_refine_by_regions(draft);
    draft_add_lineless(draft);
    draft_settle(draft);
    draft_add_ids(draft);
    draft_add_conditions(draft);
    draft_add_guard_texts(draft, search->sources);
    VECTOR_RESERVE(&work->files[index].gaps, draft->gaps.count);
    VECTOR_EACH (const DraftGap, draft_gap, &draft->gaps)
        VECTOR_PUSH(&work->files[index].gaps, draft_gap->gap);
    work->visitor.visit(work->visitor.context,
                        &(FileGaps){file, index, &draft->source, &draft->tokens,
                                    work->files[index].gaps.items, draft->gaps.count,
                                    draft->arena});
    return true;
}

static void work_free(Work *work) {
    for (size_t i = 0; i < work->search->coverage->files.count; i++) {
        VECTOR_FREE(&work->files[i].claims.claims);
        VECTOR_FREE(&work->files[i].claims.arms);
        VECTOR_FREE(&work->files[i].gaps);
        free(work->files[i].winners);
    }
    for (unsigned i = 0; i < work->search->workers.jobs; i++) {
        reason_finder_free(&work->finders[i]);
        arena_free(&work->reason_arenas[i]);
        draft_free(&work->drafts[i]);
    }
    free(work->files);
    free(work->finders);
    free(work->reason_arenas);
    free(work->drafts);
    map_free(&work->guarding_arms);
}

void gaps_find(const GapSearch *search, GapVisitor visitor, Gaps *found, Arenas *arenas) {
    size_t file_count = search->coverage->files.count;
    unsigned jobs = search->workers.jobs;
    Work work = {.search = search,
                 .visitor = visitor,
                 .files = allocate_zeroed(file_count, sizeof(FileWork)),
                 .finders = allocate_zeroed(jobs, sizeof(ReasonFinder)),
                 .reason_arenas = allocate_zeroed(jobs, sizeof(Arena)),
                 .drafts = allocate_zeroed(jobs, sizeof(Draft))};
    VECTOR_ZEROED(arenas, (size_t)jobs);

    for (unsigned i = 0; i < jobs; i++) {
        work.finders[i] = (ReasonFinder){.coverage = search->coverage,

                                         .arena = &work.reason_arenas[i]};
        work.drafts[i] = (Draft){.guarding_arms = &work.guarding_arms, .arena = &arenas->items[i]};
    }

    Error never;
    parallel_for(search->workers, NULL, file_count, claim_task, &work, &never);
    weigh_claims(&work);
    find_guarding_arms(&work);
    parallel_for(search->workers, "Finding gaps", file_count, gather_task, &work, &never);
    for (size_t i = 0; i < file_count; i++)
        VECTOR_APPEND(found, work.files[i].gaps.items, work.files[i].gaps.count);
    work_free(&work);
}
