/* Matches one decision to the tests of a flow graph, by their shape. A test is a block that has
 * two ordinary arcs or more. Compilers number the tests of a condition in the order of its text. */
#ifndef COVLAP_ANALYZE_GAPS_MATCH_GRAPH_H
#define COVLAP_ANALYZE_GAPS_MATCH_GRAPH_H

#include "analyze/gaps/outcomes.h"

typedef struct {
    Outcomes *outcomes;
    const FlowGraph *graph;
    bool by_clang;
    bool in_operand; /* the decision at hand is an operand of another */
    Indices ahead;   /* for each block, the test that straight code leads forward to; 0: none */
    VECTOR(bool) catches; /* for each block, whether clang leads exceptions there */
    VECTOR(const BranchCount *) arms;
} GraphMatcher;

/* Blocks, in order. */
typedef struct {
    const uint32_t *blocks;
    uint32_t count;
} Tests;

static inline bool arc_is_ordinary(const GraphMatcher *matcher, const FlowArc *arc) {
    return !(arc->flags & (ARC_FAKE | ARC_THROW)) && !matcher->catches.items[arc->target];
}

static inline Tests tests_slice(Tests tests, uint32_t first, uint32_t count) {
    return (Tests){tests.blocks + first, count};
}

/* A block's arcs go on with those that the notes lost. */
static inline const FlowArc *arcs_end_of(const FlowGraph *graph, uint32_t index) {
    while (index + 1 < graph->block_count && graph->blocks[index + 1].miscounts & MISCOUNT_LOST_ARC)
        index++;
    return graph->arcs + graph->blocks[index].first_arc + graph->blocks[index].arc_count;
}

/* Its ordinary ones, as `arc`. */
#define EACH_ARC_OF(matcher, block)                                                                \
    for (const FlowArc *arc = (matcher)->graph->arcs + (matcher)->graph->blocks[block].first_arc,  \
                       *arcs_end = arcs_end_of((matcher)->graph, block);                           \
         arc < arcs_end; arc++)                                                                    \
        if (arc_is_ordinary(matcher, arc))

static inline uint64_t record_key(const FlowArc *arc) {
    return map_pair(arc->branch_at.line, arc->branch_id);
}

/* 0 if the block has none in the function's file. */
static inline uint32_t first_line_of(const FlowGraph *graph, uint32_t index) {
    const FlowBlock *block = &graph->blocks[index];
    return block->line_count > 0 && graph->lines[block->first_line].file == 0
               ? graph->lines[block->first_line].line
               : 0;
}

/* The two blocks at which control leaves some tests, the lower first; zeros if there are not two.
 */
typedef struct {
    uint32_t to[2];
} Exits;

Exits exits_of(const GraphMatcher *matcher, Tests tests);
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
