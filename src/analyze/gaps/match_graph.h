/* Matches one decision to the tests of a flow graph, by their shape. A test is a block that has
 * two ordinary arcs or more. Compilers number the tests of a condition in the order of its text. */
#ifndef COVLAP_ANALYZE_GAPS_MATCH_GRAPH_H
#define COVLAP_ANALYZE_GAPS_MATCH_GRAPH_H

#include "analyze/gaps/outcomes.h"

typedef struct {
    Outcomes *outcomes;
    const FlowGraph *graph;
    bool by_clang;
    Indices ahead; /* for each block, the test that straight code leads forward to; 0: none */
    Indices units; /* the terms of the decision at hand that have tests of their own */
    Indices sizes; /* how many each has */
    VECTOR(const BranchCount *) arms;
} GraphMatcher;

/* Blocks, in order. */
typedef struct {
    const uint32_t *blocks;
    uint32_t count;
} Tests;

static inline bool arc_is_ordinary(const FlowArc *arc) {
    return !(arc->flags & (ARC_FAKE | ARC_THROW));
}

/* How many tests the decision has if nothing hides or folds any. */
uint32_t expected_tests(GraphMatcher *matcher, uint32_t decision);
/* With `exact`, tests beside the operands' own may only be those of a condition kept as a value. */
void match_tests(GraphMatcher *matcher, uint32_t decision, Tests tests, bool exact);

#endif
