/* Settles a gap's guard: the one place where it is written. Where the records do not bear a
 * condition out, the guard has none. */
#ifndef COVLAP_ANALYZE_GAPS_GUARD_H
#define COVLAP_ANALYZE_GAPS_GUARD_H

#include "analyze/gaps/gather.h"

/* Also marks the arms that lead to the gap. Guard.statement is left to the caller. */
void guard_settle(Gathering *gathering, OpenGap *open);
/* Whether the condition of a settled guard was met in other runs of the file. */
Answer guard_was_met(Gathering *gathering, const OpenGap *open, const Hits *hits);

#endif
