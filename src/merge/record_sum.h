/* Adds up the records of one source file. The sum does not depend on the order of the parts. */
#ifndef COVLAP_MERGE_RECORD_SUM_H
#define COVLAP_MERGE_RECORD_SUM_H

#include "base/map.h"
#include "model/records.h"

/* What the parts disagreed about. */
enum { CLASH_CHECKSUM = 1, CLASH_FUNCTION_LINE = 2, CLASH_ANONYMOUS_ARMS = 4, CLASH_VERSION = 8 };

/* A zeroed one is empty. */
typedef struct {
    /* Each array is ordered up to its count below. New keys wait behind that until there are enough
     * to be worth a merge, so that many small parts do not take quadratic time. */
    Records records;
    size_t ordered_lines, ordered_branches, ordered_conditions, ordered_regions;
    Map function_by_symbol;
    unsigned clashes;
} RecordSum;

/* Orders a part's lines, branches and conditions and adds up repeated keys. Returns any clashes.
 * It is apart from record_sum_add so that it can run before a lock is taken. */
unsigned records_order(Records *part);

/* Takes the records of an ordered part, which is left empty. */
void record_sum_add(RecordSum *sum, Records *part);
/* Takes all of `other`, which is left zeroed. */
void record_sum_absorb(RecordSum *sum, RecordSum *other);
/* Moves the result out, in the order that a Coverage has. Only `clashes` remains. */
Records record_sum_finish(RecordSum *sum);
void record_sum_free(RecordSum *sum);

/* Removes from `part` whatever has no key in `whole`. Both are finished. */
void records_keep_shared(Records *part, const Records *whole);

#endif
