/* Causes, and gaps as parts of them, in words. What is appended is not yet escaped. */
#ifndef COVLAP_ANALYZE_CAUSES_WORDS_H
#define COVLAP_ANALYZE_CAUSES_WORDS_H

#include "analyze/gaps/words.h"
#include "model/cause.h"

/* "virtual call"; nothing for a plain call. */
const char *naming_label(Naming naming);

/* "`n > limit` was never true (41,000 evaluations)" */
void gap_reason(Buffer *out, const Gap *gap);
/* The same without the condition that it starts with, if it does. */
void gap_reason_after_condition(Buffer *out, const Gap *gap);
/* "FILE: FUNCTION: KIND at GUARD", as one line of a file of accepted gaps. */
#define UNSTEADY_MARK " (unsteady)"
Str gap_description(const Gap *gap, Arena *arena);

/* "src/queue.cpp:211", or only the file if that is the cause. */
void cause_location(Buffer *out, const Cause *cause);
/* As gap_reason_after_condition, of its head. */
void cause_reason_after_condition(Buffer *out, const Cause *cause);
void cause_reason(Buffer *out, const Cause *cause);

#endif
