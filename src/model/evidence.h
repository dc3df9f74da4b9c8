/* Some records of one file, whose counts add up to how often one thing happened. */
#ifndef COVLAP_MODEL_EVIDENCE_H
#define COVLAP_MODEL_EVIDENCE_H

#include "model/run_hits.h"

/* At most one kind is set, and a zeroed one is unknown. It borrows all that it points to. A line
 * shows only whether the thing happened, unless `line_counts` is set. */
typedef struct {
    const BranchCount *const *arms;
    uint32_t arm_count;
    bool line_counts;
    const RegionCount *region;
    const LineCount *line;
} Evidence;

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

static inline bool evidence_is_known(const Evidence *evidence) {
    return evidence->arm_count > 0 || evidence->region || evidence->line;
}

uint64_t evidence_sum(const Evidence *evidence);
/* The evidence points into the records of `hits`. */
Answer evidence_is_hit(const Evidence *evidence, const Hits *hits);
/* The sum of the records with the same keys, as in one test's share of the file. */
uint64_t evidence_count(const Evidence *evidence, const Records *records);

#endif
