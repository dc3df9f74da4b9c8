/* Which steps have code, and which lines count them. */
#ifndef COVLAP_SOURCE_STEP_LINES_H
#define COVLAP_SOURCE_STEP_LINES_H

#include "source/flow.h"

/* GCC drops the test of an `if` that does nothing, and control may then pass its line uncounted. */
bool step_is_dropped_if(const Flow *flow, const FlowStep *step);
/* A brace, a label, a jump or a macro may have no code, and then its line counts other steps. */
bool step_is_counted_by_line(const Flow *flow, const FlowStep *step);

/* Compilers give labels one arm if there is no code between them. */
bool label_may_share_arm(const Flow *flow, uint32_t step);
/* The step through which all that runs on the line comes there; 0 if there is none. Labels without
 * code between them may share their count, so for those it is the step after them. */
uint32_t step_of_line(const Flow *flow, uint32_t line);
/* Of an `if`: its body may come to nothing. It is a dropped `if`, or a macro with no `else`. */
bool body_may_be_empty(const Flow *flow, const Decision *decision);

#endif
