/* Gaps in words. What is appended is not yet escaped. */
#ifndef COVLAP_ANALYZE_GAPS_WORDS_H
#define COVLAP_ANALYZE_GAPS_WORDS_H

#include "base/buffer.h"
#include "model/gap.h"

/* "src/queue.cpp:212-260" */
void gap_location(Buffer *out, const Gap *gap);
/* "31 lines never ran" */
void gap_extent(Buffer *out, const Gap *gap);
/* " was never true" or " was true", to follow the condition's text. */
void condition_verdict(Buffer *out, const Condition *condition, bool was_met);
/* What its guard says, after the condition's text if it has one: " was never true (2 evaluations)"
 */
void gap_guard_reason(Buffer *out, const Gap *gap);

/* "src/queue.cpp:212" */
void words_add_place(Buffer *out, Str file, uint32_t line);

#endif
