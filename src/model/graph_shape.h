/* The tests of a flow graph, and where they lead. A test is a block with two ordinary arcs or more.
 */
#ifndef COVLAP_MODEL_GRAPH_SHAPE_H
#define COVLAP_MODEL_GRAPH_SHAPE_H

#include "base/vector.h"
#include "model/flow_graph.h"

/* A zeroed one is empty. It can be filled again and again. */
typedef struct {
    const FlowGraph *graph;
    bool by_clang;
    Indices ahead; /* for each block, the test that straight code leads forward to; 0: none */
    VECTOR(bool) catches; /* for each block, whether clang leads exceptions there */
} GraphShape;

void graph_shape_read(GraphShape *shape, const FlowGraph *graph, bool may_throw);
void graph_shape_free(GraphShape *shape);

/* Blocks, in order. */
typedef struct {
    const uint32_t *blocks;
    uint32_t count;
} Tests;

static inline bool arc_is_ordinary(const GraphShape *shape, const FlowArc *arc) {
    return !(arc->flags & (ARC_FAKE | ARC_THROW)) && !shape->catches.items[arc->target];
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
#define EACH_ARC_OF(shape, block)                                                                  \
    for (const FlowArc *arc = (shape)->graph->arcs + (shape)->graph->blocks[block].first_arc,      \
                       *arcs_end = arcs_end_of((shape)->graph, block);                             \
         arc < arcs_end; arc++)                                                                    \
        if (arc_is_ordinary(shape, arc))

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

Exits exits_of(const GraphShape *shape, Tests tests);
bool ends_in_call(const FlowGraph *graph, uint32_t index);

/* A zeroed one is empty. It can be filled again and again. */
typedef struct {
    Indices blocks; /* those that the entry leads to, each after all that it leads to in turn */
    Indices next_arc, pending;
} BlockOrder;

void block_order_read(BlockOrder *order, const FlowGraph *graph);
void block_order_free(BlockOrder *order);

#endif
