#include "model/flow_graph.h"

#include "base/memory.h"
#include "base/number.h"

FlowGraph *flow_graph_new(uint32_t blocks, uint32_t arcs, uint32_t lines, uint32_t files) {
    FlowGraph *graph = allocate(1, sizeof *graph + blocks * (sizeof(uint64_t) + sizeof(FlowBlock)) +
                                       arcs * sizeof(FlowArc) + lines * sizeof(FlowLine) +
                                       files * sizeof(const Name *));
    *graph = (FlowGraph){.owner = graph,
                         .users = 1,
                         .block_count = blocks,
                         .arc_count = arcs,
                         .line_count = lines,
                         .file_count = files};
    graph->files = (const Name **)(graph->counts + blocks);
    graph->blocks = (FlowBlock *)(graph->files + files);
    graph->arcs = (FlowArc *)(graph->blocks + blocks);
    graph->lines = (FlowLine *)(graph->arcs + arcs);
    return graph;
}

FlowGraph *flow_graph_share(const FlowGraph *graph) {
    size_t count_bytes = graph->blocks ? graph->block_count * sizeof(uint64_t) : 0;
    FlowGraph *other = memcpy(allocate(1, sizeof *other + count_bytes), graph, sizeof *other);
    memset(other->counts, 0, count_bytes);
    other->next = NULL;
    other->owner->users++;
    return other;
}

static void release(FlowGraph *graph) {
    FlowGraph *owner = graph->owner;
    if (graph != owner)
        free(graph);
    if (--owner->users == 0)
        free(owner);
}

static int compare_shapes(const FlowGraph *a, const FlowGraph *b) {
    if (a->shape != b->shape)
        return ORDER_OF(a->shape, b->shape);
    if (a->block_count != b->block_count)
        return ORDER_OF(a->block_count, b->block_count);
    return ORDER_OF(a->arc_count, b->arc_count);
}

static void add_counts(FlowGraph *sum, const FlowGraph *part) {
    for (uint32_t i = 0; i < sum->block_count; i++)
        sum->counts[i] = saturating_add(sum->counts[i], part->counts[i]);
}

FlowGraph *flow_graph_merge(FlowGraph *chain, FlowGraph *other) {
    FlowGraph **place = &chain;
    while (other != NULL) {
        FlowGraph *graph = other;
        other = graph->next;
        while (*place != NULL && compare_shapes(*place, graph) < 0)
            place = &(*place)->next;
        if (*place != NULL && compare_shapes(*place, graph) == 0) {
            FlowGraph *known = *place;
            if (known->blocks == NULL) { /* so it has no counts to add */
                graph->next = known->next;
                *place = graph;
                graph = known;
            } else if (graph->blocks != NULL) {
                add_counts(known, graph);
            }
            release(graph);
        } else {
            graph->next = *place;
            *place = graph;
        }
    }
    return chain;
}

bool flow_graph_has_miscounts(const FlowGraph *graph) {
    for (uint32_t i = 0; graph->blocks && i < graph->block_count; i++)
        if (graph->blocks[i].miscounts)
            return true;
    return false;
}

void flow_graph_free(FlowGraph *chain) {
    while (chain != NULL) {
        FlowGraph *next = chain->next;
        release(chain);
        chain = next;
    }
}
