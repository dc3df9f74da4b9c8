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
            graph->counts[0] = count;
            expected[graph->shape] += count;
            uint32_t side = random_below(&seed, 2);
            chains[side] = flow_graph_merge(chains[side], graph);
        }
        FlowGraph *merged = flow_graph_merge(chains[0], chains[1]), *graph = merged;
        for (uint64_t shape = 0; shape < SHAPES; shape++) {
            if (expected[shape] == 0)
                continue;
            cr_assert(graph != NULL && graph->shape == shape &&
                      graph->counts[0] == expected[shape]);
            graph = graph->next;
        }
        cr_assert_null(graph);
        flow_graph_free(merged);
    }
}

static FlowGraph *random_graph(uint64_t seed, uint64_t count) {
    enum { BLOCKS = 40, ARCS_EACH = 2 };
    FlowGraph *graph = flow_graph_new(BLOCKS, BLOCKS * ARCS_EACH, BLOCKS, 1);
    graph->files[0] = NULL;
    for (uint32_t i = 0; i < BLOCKS; i++) {
        graph->counts[i] = count;
        graph->blocks[i] = (FlowBlock){i * ARCS_EACH, ARCS_EACH, i, 1, i % 2, i % 3 << i % 31};
        graph->lines[i] = (FlowLine){i / 3 % 2, random_below(&seed, INT32_MAX)};
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        FlowArc *arc = &graph->arcs[i];
        *arc = (FlowArc){.source = i / ARCS_EACH, .target = random_below(&seed, BLOCKS)};
        arc->flags = random_below(&seed, 8);
        arc->branch_at.line = i % 2 * (1 + random_below(&seed, 1U << 30));
        arc->branch_id = i % 2 * i;
    }
    return graph;
}

Test(flow_graph, folding_loses_nothing_in_any_order_of_merging) {
    Buffer scratch = {0};
    for (uint64_t counts = 0; counts < 4; counts++) {
        FlowGraph *first = flow_graph_fold(random_graph(7, counts & 1), &scratch);
        cr_assert_eq(first->blocks == NULL, (counts & 1) == 0);
        FlowGraph *sum =
            flow_graph_merge(first, flow_graph_fold(random_graph(7, counts & 2), &scratch));
        flow_graph_unfold(&sum);
        FlowGraph *expected = random_graph(7, counts);
        cr_assert_null(sum->next);
        cr_assert_arr_eq(sum->arcs, expected->arcs, expected->arc_count * sizeof(FlowArc));
        cr_assert_arr_eq(sum->counts, expected->counts, expected->block_count * sizeof(uint64_t));
        cr_assert_arr_eq(sum->lines, expected->lines, expected->line_count * sizeof(FlowLine));
        for (uint32_t i = 0; i < expected->block_count; i++)
            cr_assert_arr_eq(&sum->blocks[i], &expected->blocks[i],
                             offsetof(FlowBlock, exceptional) + sizeof(bool));
        for (uint32_t i = 0; i < expected->block_count; i++)
            cr_assert_eq(sum->blocks[i].miscounts, expected->blocks[i].miscounts);
        flow_graph_free(sum);
        flow_graph_free(expected);
    }
    buffer_free(&scratch);
}

Test(flow_graph, sharers_keep_their_own_counts_and_outlive_the_owner) {
    Buffer scratch = {0};
    for (uint64_t count = 0; count < 2; count++) {
        FlowGraph *owner = flow_graph_fold(random_graph(7, count), &scratch);
        FlowGraph *first = flow_graph_share(owner), *second = flow_graph_share(first);
        flow_graph_free(owner);
        first = flow_graph_merge(first, random_graph(7, 5));
        flow_graph_unfold(&second);
        cr_assert(first->counts[3] == 5 && second->counts[3] == 0);
        cr_assert_arr_eq(first->arcs, second->arcs, first->arc_count * sizeof(FlowArc));
        flow_graph_free(first);
        flow_graph_free(second);
    }
    buffer_free(&scratch);
}
