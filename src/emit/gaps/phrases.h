/* How text, pages and annotations word the figures of causes. What is appended is not yet escaped.
 */
#ifndef COVLAP_EMIT_GAPS_PHRASES_H
#define COVLAP_EMIT_GAPS_PHRASES_H

#include "analyze/causes/words.h"
#include "model/table.h"

/* "hides 14 lines (9 its own) and 2 functions" */
void cause_extent(Buffer *out, const Cause *cause);
/* The same for all of a group, given its first: "hides 14 lines in 3 places" */
void cause_entry_extent(Buffer *out, const Cause *cause);
/* "83.0% of samples", "its function has 6.6% of samples", or nothing. */
void cause_share(Buffer *out, const Cause *cause);
/* All that is known, in a sentence or two. */
void gap_message(Buffer *out, const Gap *gap);

/* "12 gaps hide 345 lines, for 7 causes. 3 accepted gaps are left out." */
void gaps_overview(Buffer *out, const GapList *list);
/* "Not listed: ..., and how to see it", or nothing. */
void gaps_left_out(Buffer *out, const GapList *list);
/* What to tell people about inferred guards, or NULL if there are none. */
const char *gaps_inference_note(const GapList *list);
/* All three, below a table. */
void gaps_add_notes(Table *table, const GapList *list);

#endif
