#include "read/gcov/solve.h"

#include "base/number.h"

bool checksums_match(const FunctionCounters *counters, const NotedFunction *function) {
    return counters->line_checksum == function->line_checksum &&
           counters->graph_checksum == function->graph_checksum;
}

bool counters_fit(const FunctionCounters *counters, const NotedFunction *function) {
    return checksums_match(counters, function) &&
           (!counters->arcs.present || counters->arcs.count == function->counted_arcs) &&
           (!counters->conditions.present ||
            counters->conditions.count == 2 * function->decisions.count);
}

static void assign_counters(NotedFunction *function, const FunctionCounters *counters,
                            const Layout *layout) {
    Cursor arcs = cursor_over(counters->arcs.bytes, layout);
    for (size_t i = 0; i < function->arcs.count && cursor_left(&arcs) > 0; i++) {
        NotedArc *arc = &function->arcs.items[i];
        arc->count = arc->flags & ARC_ON_TREE ? 0 : cursor_counter(&arcs);
        function->ran |= arc->count != 0;
    }
    Cursor masks = cursor_over(counters->conditions.bytes, layout);
    VECTOR_EACH (Decision, decision, &function->decisions) {
        decision->seen_true = cursor_counter(&masks);
        decision->seen_false = cursor_counter(&masks);
    }
}

/* Solves the block's one unknown arc, and returns the block at its other end. */
static uint32_t solve_block(Solver *solver, NotedFunction *function, uint32_t block) {
    Balance *here = &solver->balances.items[block];
    uint32_t index = here->unknown_xor;
    NotedArc *arc = &function->arcs.items[index];
    bool outgoing = arc->source == block;
    arc->count = outgoing ? here->surplus : 0 - here->surplus;
    if (arc->count > INT64_MAX && function->by_clang) { /* as llvm-cov does */
        arc->count = 0 - arc->count;
        solver->saw_negative = function->contradicts = true;
    }
    here->unknown_arcs = 0;
    uint32_t other = outgoing ? arc->target : arc->source;
    Balance *there = &solver->balances.items[other];
    there->surplus += outgoing ? arc->count : 0 - arc->count;
    there->unknown_arcs--;
    there->unknown_xor ^= index;
    return other;
}

/* The arcs without counters form a tree, which is peeled from its leaves. Flow need not balance at
 * the entry and the exit. */
bool solve_tree(Solver *solver, NotedFunction *function) {
    VECTOR_ZEROED(&solver->balances, function->block_count);
    Balance *balances = solver->balances.items;
    size_t unsolved = 0;
    for (uint32_t i = 0; i < function->arcs.count; i++) {
        const NotedArc *arc = &function->arcs.items[i];
        Balance *source = &balances[arc->source], *target = &balances[arc->target];
        uint32_t unknown = (arc->flags & ARC_ON_TREE) != 0;
        source->surplus -= arc->count;
        target->surplus += arc->count;
        source->unknown_arcs += unknown;
        target->unknown_arcs += unknown;
        source->unknown_xor ^= unknown * i;
        target->unknown_xor ^= unknown * i;
        unsolved += unknown;
    }
    /* clang can leave out an arc, which splits the tree. As in llvm-cov, the lowest block of each
     * piece is then the one that need not balance, so it must be peeled last. */
    for (uint32_t leaf = function->block_count - 1; leaf > FLOW_EXIT; leaf--)
        for (uint32_t block = leaf; block >= leaf && balances[block].unknown_arcs == 1; unsolved--)
            block = solve_block(solver, function, block);
    return unsolved == 0;
}

static int order_by_target(const void *left, const void *right) {
    const NotedArc *a = left, *b = right;
    return a->target != b->target ? ORDER_OF(a->target, b->target)
                                  : ORDER_OF(a->position, b->position);
}

static void sort_by_target(NotedArc *arcs, uint32_t count) {
    enum { FEW = 8 };
    if (count > FEW) {
        qsort(arcs, count, sizeof *arcs, order_by_target);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        for (uint32_t j = i; j > 0 && arcs[j].target < arcs[j - 1].target; j--) {
            NotedArc moved = arcs[j];
            arcs[j] = arcs[j - 1];
            arcs[j - 1] = moved;
        }
    }
}

/* A fake arc marks a call, and a call's arcs other than the fall-through are throws. */
static void classify_arcs(NotedFunction *function, NotedBlock *block) {
    NotedArc *arcs = &function->arcs.items[block->first_arc];
    if (!function->by_clang)
        sort_by_target(arcs, block->arc_count);
    if (block->real_arcs == block->arc_count || arcs->source == FLOW_ENTRY)
        return;
    for (uint32_t i = 0; i < block->arc_count; i++) {
        if (!(arcs[i].flags & (ARC_FAKE | ARC_FALLTHROUGH))) {
            arcs[i].flags |= ARC_THROW;
            block->throwing_arcs++;
            function->has_throw = true;
        }
    }
}

static void fill_blocks(NotedFunction *function) {
    VECTOR_ZEROED(&function->blocks, function->block_count);
    NotedBlock *blocks = function->blocks.items;
    for (uint32_t i = (uint32_t)function->arcs.count; i-- > 0;) {
        const NotedArc *arc = &function->arcs.items[i];
        NotedBlock *source = &blocks[arc->source];
        source->first_arc = i;
        source->arc_count++;
        source->real_arcs += !(arc->flags & ARC_FAKE);
        source->count += arc->count;
        blocks[arc->target].inflow += arc->count;
    }
    blocks[FLOW_EXIT].count = blocks[FLOW_EXIT].inflow;
    for (uint32_t i = (uint32_t)function->runs.count; i-- > 0;) {
        blocks[function->runs.items[i].block].first_run = i;
        blocks[function->runs.items[i].block].run_count++;
    }
    function->has_throw = false;
    for (uint32_t i = 0; i < function->block_count; i++)
        if (blocks[i].arc_count > 1)
            classify_arcs(function, &blocks[i]);
}

static void mark_exceptional_blocks(Solver *solver, NotedFunction *function) {
    NotedBlock *blocks = function->blocks.items;
    for (uint32_t i = 0; i < function->block_count; i++)
        blocks[i].exceptional = i != FLOW_ENTRY;
    VECTOR_PUSH(&solver->pending, FLOW_ENTRY);
    while (solver->pending.count > 0) {
        const NotedBlock *block = &blocks[solver->pending.items[--solver->pending.count]];
        for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++) {
            const NotedArc *arc = &function->arcs.items[i];
            if (!(arc->flags & (ARC_FAKE | ARC_THROW)) && blocks[arc->target].exceptional) {
                blocks[arc->target].exceptional = false;
                VECTOR_PUSH(&solver->pending, arc->target);
            }
        }
    }
}

bool function_solve(Solver *solver, NotedFunction *function, const FunctionCounters *counters,
                    const Layout *counter_layout) {
    function->ran = function->contradicts = false;
    if (counters != NULL)
        assign_counters(function, counters, counter_layout);
    if (function->ran && !solve_tree(solver, function))
        return false;
    fill_blocks(function);
    if (function->has_throw)
        mark_exceptional_blocks(solver, function);
    return true;
}

void solver_free(Solver *solver) {
    VECTOR_FREE(&solver->balances);
    VECTOR_FREE(&solver->pending);
}
