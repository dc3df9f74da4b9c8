#include "model/graph_shape.h"

#include "base/number.h"

/* clang marks no throws. But it gives the block that takes one the function's last line, and of the
 * other blocks that start there, only such ones do not lead straight to the return. */
static void find_catches(GraphShape *shape) {
    const FlowGraph *graph = shape->graph;
    uint32_t last = 0, returning = 0;
    for (uint32_t i = 0; i < graph->line_count; i++)
        last = graph->lines[i].file == 0 ? GREATER(last, graph->lines[i].line) : last;
    bool *ends = shape->catches.items;
    for (uint32_t i = 0; i < graph->arc_count && returning == 0; i++) {
        const FlowBlock *block = &graph->blocks[graph->arcs[i].source];
        if (graph->arcs[i].target == FLOW_EXIT && block->line_count > 0 &&
            graph->lines[block->first_line + block->line_count - 1].line == last)
            ends[returning = graph->arcs[i].source] = true;
    }
    for (uint32_t i = graph->arc_count; i-- > 0;) {
        uint32_t line = first_line_of(graph, graph->arcs[i].source);
        ends[graph->arcs[i].source] |= ends[graph->arcs[i].target] && (line == last || line == 0);
    }
    for (uint32_t i = 0; i < graph->block_count; i++)
        shape->catches.items[i] = !ends[i] && i > FLOW_EXIT + 1 && first_line_of(graph, i) == last;
    /* Only a call leads there. It returns to the next block, if by an arc that was lost; or, as a
     * throw does, to a block without code. */
    for (const FlowArc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        const FlowArc *first = &graph->arcs[graph->blocks[arc->source].first_arc],
                      *other = first + (arc == first);
        shape->catches.items[arc->target] &=
            arcs_end_of(graph, arc->source) == first + 2 &&
            (other->target == arc->source + 1 || other->source == arc->source + 1 ||
             graph->blocks[other->target].line_count == 0);
    }
}

void graph_shape_read(GraphShape *shape, const FlowGraph *graph, bool may_throw) {
    shape->graph = graph;
    VECTOR_ZEROED(&shape->ahead, graph->block_count);
    VECTOR_ZEROED(&shape->catches, graph->block_count);
    shape->by_clang = true;
    for (uint32_t i = 0; i < graph->arc_count && shape->by_clang; i++)
        shape->by_clang = graph->arcs[i].flags == 0;
    if (shape->by_clang && may_throw)
        find_catches(shape);
    for (uint32_t i = graph->block_count; i-- > 0;) {
        uint32_t ways = 0, target = 0;
        EACH_ARC_OF (shape, i) {
            ways++;
            target = arc->target;
        }
        if (ways == 1 && target > i)
            shape->ahead.items[i] = shape->ahead.items[target];
        else if (ways > 1 && !(graph->blocks[i].miscounts & MISCOUNT_LOST_ARC))
            shape->ahead.items[i] = i;
    }
}

void graph_shape_free(GraphShape *shape) {
    VECTOR_FREE(&shape->ahead);
    VECTOR_FREE(&shape->catches);
}

static bool leaves(const GraphShape *shape, Tests tests, const FlowArc *arc) {
    uint32_t ahead = shape->ahead.items[arc->target];
    return arc->target <= arc->source || ahead == 0 || ahead > tests.blocks[tests.count - 1];
}

Exits exits_of(const GraphShape *shape, Tests tests) {
    Exits exits = {0};
    for (uint32_t i = 0; i < tests.count; i++)
        EACH_ARC_OF (shape, tests.blocks[i]) {
            uint32_t *slot = &exits.to[exits.to[0] != 0 && exits.to[0] != arc->target];
            if (!leaves(shape, tests, arc))
                continue;
            if (*slot != 0 && *slot != arc->target)
                return (Exits){0};
            *slot = arc->target;
        }
    return exits.to[1] == 0
               ? (Exits){0}
               : (Exits){{LESSER(exits.to[0], exits.to[1]), GREATER(exits.to[0], exits.to[1])}};
}

bool ends_in_call(const FlowGraph *graph, uint32_t index) {
    const FlowBlock *block = &graph->blocks[index];
    for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++)
        if (graph->arcs[i].flags & ARC_FAKE)
            return true;
    return false;
}

void block_order_read(BlockOrder *order, const FlowGraph *graph) {
    Indices *stack = &order->pending;
    VECTOR_ZEROED(&order->next_arc, graph->block_count);
    uint32_t *next = order->next_arc.items; /* 0: not seen; else 1 + the arcs already followed */
    order->blocks.count = 0;
    next[FLOW_ENTRY] = 1;
    VECTOR_PUSH(stack, FLOW_ENTRY);
    while (stack->count > 0) {
        uint32_t index = VECTOR_LAST(stack);
        const FlowBlock *block = &graph->blocks[index];
        if (next[index] > block->arc_count) {
            VECTOR_PUSH(&order->blocks, index);
            stack->count--;
            continue;
        }
        uint32_t target = graph->arcs[block->first_arc + next[index]++ - 1].target;
        if (next[target] == 0) {
            next[target] = 1;
            VECTOR_PUSH(stack, target);
        }
    }
}

void block_order_free(BlockOrder *order) {
    VECTOR_FREE(&order->blocks);
    VECTOR_FREE(&order->next_arc);
    VECTOR_FREE(&order->pending);
}
