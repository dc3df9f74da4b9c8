#include "model/evidence.h"

static int compare_arms(const void *left, const void *right) {
    return branch_order(left, right);
}

static int compare_regions(const void *left, const void *right) {
    return region_order(left, right);
}

#define FIND(key, v, compare)                                                                      \
    ((key) && (v)->count > 0 ? bsearch(key, (v)->items, (v)->count, sizeof *(key), compare) : NULL)

uint64_t evidence_count(const Evidence *evidence, const Records *records) {
    const RegionCount *region = FIND(evidence->region, &records->regions, compare_regions);
    const LineCount *line =
        evidence->line ? line_find(&records->lines, evidence->line->line) : NULL;
    uint64_t sum = region ? region->count : line ? line->count : 0;
    for (size_t i = 0; i < evidence->arm_count; i++) {
        const BranchCount *arm = FIND(evidence->arms[i], &records->branches, compare_arms);
        sum = saturating_add(sum, arm ? arm->taken : 0);
    }
    return sum;
}

uint64_t evidence_sum(const Evidence *evidence) {
    uint64_t sum = evidence->region                          ? evidence->region->count
                   : evidence->line && evidence->line_counts ? evidence->line->count
                                                             : 0;
    for (size_t i = 0; i < evidence->arm_count; i++)
        sum = saturating_add(sum, evidence->arms[i]->taken);
    return sum;
}

Answer evidence_is_hit(const Evidence *evidence, const Hits *hits) {
    bool hit = (evidence->region && region_is_hit(hits, evidence->region)) ||
               (evidence->line && line_is_hit(hits, evidence->line));
    for (size_t i = 0; !hit && i < evidence->arm_count; i++)
        hit = arm_is_hit(hits, evidence->arms[i]);
    return hit ? ANSWER_YES : evidence_is_known(evidence) ? ANSWER_NO : ANSWER_UNKNOWN;
}
