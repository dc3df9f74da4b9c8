/* Makes inferred gaps exact where a file has regions. */
#include "analyze/conditions/exact.h"
#include "analyze/gaps/draft.h"

static void claim_arms(Draft *draft, const Obstacle *obstacle) {
    const BranchCounts *arms = &draft->file->records.branches;
    for (size_t i = branches_from(arms, obstacle->lines.first);
         i < arms->count && arms->items[i].line <= obstacle->lines.last; i++) {
        const BranchCount *arm = &arms->items[i];
        uint64_t place = map_pair(arm->line, arm->column);
        if ((arm->flags & obstacle->sense) &&
            place >= map_pair(obstacle->lines.first, obstacle->column) &&
            place <= map_pair(obstacle->lines.last, obstacle->end_column))
            map_set(&draft->inferred_arms, arm_key(arm), 0);
    }
}

static void explain(Draft *draft, Gap *gap, const Obstacle *obstacle, Map *known) {
    gap->guard = (Guard){draft->file, .hits = obstacle->condition.evaluations,
                         .line = obstacle->guard_line, .condition = obstacle->condition};
    gap->guard.inferred = false;
    claim_arms(draft, obstacle);
    map_set(known, obstacle->key, 0);
}

/* Where another case or arm may start within a run of uncovered lines. */
static bool may_start_way(const Draft *draft, uint32_t line) {
    const RegionCounts *regions = &draft->file->records.regions;
    size_t at = regions_from(regions, line);
    return at < regions->count && regions->items[at].line == line;
}

/* Moves the rest of a run to a gap of its own, and returns its number. */
static uint32_t split_off(Draft *draft, uint32_t number) {
    const Gap *whole = &draft->gaps.items[number - 1].gap;
    DraftGap part = {
        .gap = {.kind = GAP_BRANCH, .function_file = draft->file, .function = whole->function}};
    memcpy(part.gap.record_id, whole->id, GAP_ID_DIGITS);
    return draft_add_gap(draft, part);
}

static bool is_in_directive(const Draft *draft, uint32_t line) {
    const Tokens *directives = &draft->tokens.directives;
    return token_line(directives, (uint32_t)FIRST_FROM(Token, &directives->all, line)) == line;
}

static void refine_runs(Draft *draft, Map *known) {
    const LineCounts *lines = &draft->file->records.lines;
    uint32_t run = 0, part = 0;
    uint64_t key = 0;
    for (size_t i = 0; i < lines->count; i++) {
        uint32_t number = draft->gap_numbers.items[i], line = lines->items[i].line;
        Gap *gap = number ? &draft->gaps.items[number - 1].gap : NULL;
        if (!gap || !gap->guard.inferred)
            gap = number != 0 && number == run ? gap : NULL;
        if (gap && line == gap->line &&
            (gap->kind == GAP_CATCH || (!gap->function && is_in_directive(draft, line)))) {
            gap->in_macro = gap->kind != GAP_CATCH;
            gap->guard.inferred = false;
            gap->guard = (Guard){0};
            continue;
        }
        if (!gap || gap->kind != GAP_BRANCH)
            continue;
        bool starts = number != run;
        Obstacle obstacle = {0};
        if (starts || may_start_way(draft, line))
            obstacle = obstacle_before(&draft->unmet, tokens_from_line(&draft->tokens, line));
        if (starts) {
            run = part = number;
            gap->line_count = 0;
        } else if (obstacle.key != 0 && obstacle.key != key) {
            part = split_off(draft, run);
        }
        if (obstacle.key != 0 && (starts || obstacle.key != key))
            explain(draft, &draft->gaps.items[part - 1].gap, &obstacle, known);
        key = starts || obstacle.key != 0 ? obstacle.key : key;
        draft_add_line(draft, part, i);
    }
}

/* Without branch records, regions are all that shows a way that hides no whole line. */
static void add_lineless_regions(Draft *draft, Map *known) {
    const Records *records = &draft->file->records;
    VECTOR_EACH (const RegionCount, region, &records->regions) {
        const LineCount *line =
            region->count == 0 ? line_find(&records->lines, region->line) : NULL;
        if (!line || line->count == 0)
            continue;
        Obstacle obstacle =
            obstacle_before(&draft->unmet, token_at(&draft->tokens, region->line, region->column));
        if (obstacle.key == 0 || map_get(known, obstacle.key) != MAP_ABSENT)
            continue;
        Gap gap = {.kind = GAP_ARM,
                   .line = region->line,
                   .last_line = region->line,
                   .function_file = draft->file,
                   .function = function_around(records, obstacle.guard_line)};
        explain(draft, &gap, &obstacle, known);
        draft_add_gap(draft, (DraftGap){.gap = gap});
    }
}

/* A gap that stays inferred keeps an arm of its guard's line. */
static void claim_guessed_arms(Draft *draft) {
    const BranchCounts *arms = &draft->file->records.branches;
    VECTOR_EACH (const DraftGap, item, &draft->gaps) {
        uint32_t line = item->gap.guard.inferred ? item->gap.guard.line : 0;
        for (size_t i = branches_from(arms, line); i < arms->count && arms->items[i].line == line;
             i++)
            if (arms->items[i].taken == 0 &&
                map_get(&draft->inferred_arms, arm_key(&arms->items[i])) == MAP_ABSENT) {
                map_set(&draft->inferred_arms, arm_key(&arms->items[i]), 0);
                break;
            }
    }
}

void draft_refine_by_regions(Draft *draft) {
    if (draft->file->records.regions.count == 0 || tokens_count(&draft->tokens.code) == 0)
        return;
    /* Ids are those of the inferred runs, as from the same data in a tracefile. */
    draft_settle(draft);
    draft_add_ids(draft);
    map_free(&draft->inferred_arms);
    Map known = {0};
    refine_runs(draft, &known);
    claim_guessed_arms(draft);
    if (draft->file->records.branches.count == 0)
        add_lineless_regions(draft, &known);
    map_free(&known);
}
