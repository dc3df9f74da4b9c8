/* Matches one decision to the tests of a flow graph, by their shape.  Compilers number the tests of
 * a condition in the order of its text. */
#ifndef COVLAP_ANALYZE_GAPS_MATCH_GRAPH_H
#define COVLAP_ANALYZE_GAPS_MATCH_GRAPH_H

#include "analyze/gaps/outcomes.h"
#include "model/graph_shape.h"

typedef struct {
    Outcomes *outcomes;
    GraphShape shape;
    bool in_operand; /* the decision at hand is an operand of another */
    VECTOR(const BranchCount *) arms;
} GraphMatcher;

static inline uint64_t record_key(const FlowArc *arc) {
    return map_pair(arc->branch_at.line, arc->branch_id);
}

/* The records of the arcs that lead to a block, or with 0 of all. Unknown if one has no record, is
 * miscounted, or shares its record with an exception's arm in some other instance. */
Evidence arms_to(GraphMatcher *matcher, Tests tests, uint32_t target);

/* How many tests the decision has if nothing hides or folds any. */
uint32_t expected_tests(GraphMatcher *matcher, uint32_t decision);
/* There is at least one test. With `exact`, others than the decision's may be among them, so that
 * it matches only if each operand has one. */
void match_tests(GraphMatcher *matcher, uint32_t decision, Tests tests, bool exact);
/* The part of that for a condition of several operands. False if they do not fit. Sets `true_exit`
 * if they show which block that is. */
bool match_operands(GraphMatcher *matcher, uint32_t decision, Tests tests, bool exact,
                    uint32_t *true_exit);

#endif
