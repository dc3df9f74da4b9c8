/* Gaps in words. What is appended is not yet escaped. */
#ifndef COVLAP_ANALYZE_GAPS_WORDS_H
#define COVLAP_ANALYZE_GAPS_WORDS_H

#include "base/buffer.h"
#include "model/gap.h"

/* "sched::Queue::pick", without parameters or template arguments; nothing if it is unknown.
 * It is part of stored gap ids. */
void gap_short_name(Buffer *out, const Gap *gap);
/* "src/queue.cpp:212-260" */
void gap_location(Buffer *out, const Gap *gap);
/* "31 lines never ran" */
void gap_extent(Buffer *out, const Gap *gap);
/* "the test on line 211 was evaluated 41,000 times and never went that way" */
void gap_reason(Buffer *out, const Gap *gap);
/* All that is known, in a sentence or two. */
void gap_message(Buffer *out, const Gap *gap);

/* "12 gaps hide 345 lines. 3 accepted gaps are left out." */
void gaps_overview(Buffer *out, const GapList *list);
/* What to tell people about inferred guards, or NULL if there are none. */
const char *gaps_inference_note(const GapList *list);

#endif
