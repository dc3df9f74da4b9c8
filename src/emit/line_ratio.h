/* For formats that hold a line's branches only as "k of n". */
#ifndef COVLAP_EMIT_LINE_RATIO_H
#define COVLAP_EMIT_LINE_RATIO_H

#include "analyze/totals.h"
#include "emit/export.h"

/* The reachable arms on one line. Lines must be asked for in order; `next` is the index of the
 * first branch not yet passed. */
Tally line_ratio(const BranchCounts *branches, uint32_t line, size_t *next);
/* Raises a notice if there are arms on lines with no record, which such a format has to drop. */
void line_ratio_notice_strays(const Export *export);

#endif
