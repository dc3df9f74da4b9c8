/* One file's gaps while they are being put together. The steps below run in this order. */
#ifndef COVLAP_ANALYZE_GAPS_DRAFT_H
#define COVLAP_ANALYZE_GAPS_DRAFT_H

#include "analyze/conditions/unmet.h"
#include "analyze/gaps/reason.h"
#include "model/source.h"

typedef struct {
    Gap gap;
    bool thrown;            /* a handler or clean-up, by the flow graph */
    bool kind_in_source;    /* as in Reason */
    const BranchCount *arm; /* of a GAP_ARM */
} DraftGap;

typedef struct {
    const FileCoverage *file;
    SourceText source; /* empty if it is not found */
    FileTokens tokens;
    UnmetFinder unmet;
    VECTOR(DraftGap) gaps;
    Indices gap_numbers;      /* for each line record: 1 + the index of its gap, or 0 */
    const Map *guarding_arms; /* branch records, by address, that lead to a gap of a flow graph */
    Map inferred_arms;        /* the same for this file's inferred gaps */
    Arena *arena;             /* lives as long as the gap list */
    Buffer scratch;
} Draft;

static inline uint64_t arm_key(const BranchCount *arm) {
    return (uint64_t)(uintptr_t)arm;
}

/* Both return the gap's number. */
uint32_t draft_add_gap(Draft *draft, DraftGap gap);
uint32_t draft_add_line(Draft *draft, uint32_t number, size_t record);

/* `winners` has the strongest claim on each line record, or NULL. */
void draft_add_claimed(Draft *draft, const Claim *const *winners);
/* Gives a gap to each uncovered line that has none yet. */
void draft_add_inferred(Draft *draft);
/* Where there are regions: splits inferred gaps by their reasons, and gives them their conditions.
 */
void draft_refine_by_regions(Draft *draft);
/* Untaken arms, and uncalled functions, that have no line to their name. */
void draft_add_lineless(Draft *draft);
/* Fills in each gap's lines, and tells handlers from clean-up. */
void draft_settle(Draft *draft);
/* To those that have none yet. */
void draft_add_ids(Draft *draft);
/* Also gives an inferred gap a better guard, which is why ids come first. */
void draft_add_conditions(Draft *draft);
void draft_add_guard_texts(Draft *draft, SourceProvider sources);

void draft_free(Draft *draft);

#endif
