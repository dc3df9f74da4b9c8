#include "model/flow_graph.h"
#include "support.h"

Test(flow_graph, merging_adds_equal_shapes_and_orders_the_others) {
    enum { SHAPES = 6 };
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        uint64_t expected[SHAPES] = {0};
        FlowGraph *chains[2] = {NULL, NULL};
        for (uint64_t count = 1; count < 10; count++) {
            FlowGraph *graph = flow_graph_new(1, 1, 0, 0);
            graph->shape = random_below(&seed, SHAPES);
            graph->blocks[0].count = count;
            graph->arcs[0].count = 2 * count;
            expected[graph->shape] += count;
            uint32_t side = random_below(&seed, 2);
            chains[side] = flow_graph_merge(chains[side], graph);
        }
        FlowGraph *merged = flow_graph_merge(chains[0], chains[1]), *graph = merged;
        for (uint64_t shape = 0; shape < SHAPES; shape++) {
            if (expected[shape] == 0)
                continue;
            cr_assert(graph != NULL && graph->shape == shape &&
                      graph->blocks[0].count == expected[shape] &&
                      graph->arcs[0].count == 2 * expected[shape]);
            graph = graph->next;
        }
        cr_assert_null(graph);
        flow_graph_free(merged);
    }
}
