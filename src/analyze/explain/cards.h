/* What the cards of a report's leading causes show. It is worked out before any page is written, so
 * that the project's memory is free for those. */
#ifndef COVLAP_ANALYZE_EXPLAIN_CARDS_H
#define COVLAP_ANALYZE_EXPLAIN_CARDS_H

#include "analyze/explain/explain.h"
#include "base/parallel.h"

enum { MAX_CARDS = 300 };

typedef struct {
    Explanation explanation; /* the operand's origins and the nearest test */
    Callers callers;         /* of the head's function */
} Card;

/* One for each of the first causes. Their text lies in the list's arenas. */
typedef VECTOR(Card) Cards;

/* The explainer is unused so far, and the workers are those that found its gaps. */
Cards cards_explain(Explainer explainer, Workers workers);
void cards_free(Cards *cards);

#endif
