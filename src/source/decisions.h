/* What the text of one decision shows: its terms, its labels, and what shares its lines. */
#ifndef COVLAP_SOURCE_DECISIONS_H
#define COVLAP_SOURCE_DECISIONS_H

#include "model/gap.h"
#include "source/flow.h"
#include "source/terms.h"

/* Appends its terms, and returns their root. A switch has a TERM_PART for each label, and an empty
 * one at its end for a `default` that is not written. */
uint32_t decision_read_terms(const Flow *flow, uint32_t decision, Terms *terms);
/* The first part of a switch that starts at or after the token. */
uint32_t label_at(const Terms *terms, uint32_t root, uint32_t token);
/* The step of the first of the switch's labels that stand right before the line's code. 0 if there
 * is none, or if other labels start on the line. */
uint32_t label_before_line(const Flow *flow, uint32_t decision, uint32_t line);

/* Appends "case RED" or "default". */
void label_add_text(Buffer *out, const Flow *flow, const Term *label);
/* A value of one of the decision's terms, in the source's words, which go into the arena. */
Condition condition_read(const Flow *flow, const Decision *decision, const Terms *terms,
                         uint32_t term, bool value, Arena *arena, Buffer *scratch);

/* Where a compiler may put the decision's tests. */
LineRange decision_span(const Flow *flow, const Decision *decision);
/* Whether it lies in the condition of another. */
bool decision_is_nested(const Flow *flow, uint32_t decision);
/* Whether its condition has a `!`, or anything else that could be read as one. */
bool decision_may_be_negated(const Flow *flow, const Decision *decision);

/* Of text that shares a decision's lines, and of all such before and after its condition. */
Hiding hiding_beside(const Flow *flow, TokenRange text);
Hiding hiding_before(const Flow *flow, const Decision *decision);
Hiding hiding_after(const Flow *flow, const Decision *decision);

#endif
