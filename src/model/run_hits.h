/* Which records of one file each of several runs hit. */
#ifndef COVLAP_MODEL_RUN_HITS_H
#define COVLAP_MODEL_RUN_HITS_H

#include "model/records.h"

/* For each run in turn, a row of bits: one for each line, function, arm and region, in that order.
 * A zeroed one has no runs. */
typedef VECTOR(uint64_t) RunHits;

/* DO(vector, count), in the order of a row. */
#define EACH_COUNTED_KIND(DO)                                                                      \
    DO(lines, count) DO(functions, hits) DO(branches, taken) DO(regions, count)

static inline size_t run_row_words(const Records *records) {
    return (records->lines.count + records->functions.count + records->branches.count +
            records->regions.count) /
               64 +
           1;
}

static inline bool row_has(const uint64_t *row, size_t bit) {
    return row[bit / 64] >> bit % 64 & 1;
}

static inline size_t function_bit(const Records *records, const FunctionCount *function) {
    return records->lines.count + (size_t)(function - records->functions.items);
}

static inline size_t arm_bit(const Records *records, const BranchCount *arm) {
    return records->lines.count + records->functions.count +
           (size_t)(arm - records->branches.items);
}

/* What was hit: by the records' own counts, or by a row that stands for some of the runs. */
typedef struct {
    const Records *records;
    const uint64_t *row; /* may be NULL */
} Hits;

static inline bool line_is_hit(const Hits *hits, const LineCount *line) {
    return hits->row ? row_has(hits->row, (size_t)(line - hits->records->lines.items))
                     : line->count > 0;
}

static inline bool arm_is_hit(const Hits *hits, const BranchCount *arm) {
    return hits->row ? row_has(hits->row, arm_bit(hits->records, arm)) : arm->taken > 0;
}

static inline bool region_is_hit(const Hits *hits, const RegionCount *region) {
    const Records *records = hits->records;
    size_t before = records->lines.count + records->functions.count + records->branches.count;
    return hits->row ? row_has(hits->row, before + (size_t)(region - records->regions.items))
                     : region->count > 0;
}

#endif
