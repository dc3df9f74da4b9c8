#include "read/gcov/line_count.h"

#include "base/number.h"

/* Takes the smallest residual off the arcs that the path follows from step `from` on. */
static uint64_t cancel_cycle(LineCounter *counter, size_t from) {
    uint64_t *residuals = counter->residuals.items, turns = UINT64_MAX;
    for (size_t i = from; i < counter->path.count; i++)
        turns = LESSER(turns, residuals[counter->path.items[i].next_arc - 1]);
    for (size_t i = from; i < counter->path.count; i++)
        residuals[counter->path.items[i].next_arc - 1] -= turns;
    return turns;
}

static void enter(LineCounter *counter, const NotedFunction *function, uint32_t block) {
    counter->states.items[block].visited = counter->search;
    counter->states.items[block].on_path = true;
    VECTOR_PUSH(&counter->path, (PathStep){block, function->blocks.items[block].first_arc});
}

static void leave(LineCounter *counter) {
    counter->states.items[counter->path.items[--counter->path.count].block].on_path = false;
}

/* Cancels one cycle that a depth-first search from `start` finds, and returns its turns; 0 if there
 * is none. GCC's must return to `start` through later blocks; clang's may close anywhere on the
 * path, but is never a self arc. */
static uint64_t cancel_one(LineCounter *counter, const NotedFunction *function, uint32_t start) {
    uint64_t turns = 0;
    enter(counter, function, start);
    while (counter->path.count > 0 && turns == 0) {
        PathStep *step = &VECTOR_LAST(&counter->path);
        const NotedBlock *block = &function->blocks.items[step->block];
        if (step->next_arc == block->first_arc + block->arc_count) {
            leave(counter);
            continue;
        }
        uint32_t arc = step->next_arc++, target = function->arcs.items[arc].target;
        const BlockState *state = &counter->states.items[target];
        if (counter->residuals.items[arc] == 0 || state->owned == 0 ||
            (function->by_clang ? target == step->block : target < start))
            continue;
        if (function->by_clang ? state->on_path : target == start) {
            size_t from = 0;
            while (counter->path.items[from].block != target)
                from++;
            turns = cancel_cycle(counter, from);
        } else if (state->visited != counter->search) {
            enter(counter, function, target);
        }
    }
    while (counter->path.count > 0)
        leave(counter);
    return turns;
}

static uint64_t count_loops(LineCounter *counter, const NotedFunction *function,
                            const uint32_t *owned, size_t count) {
    uint64_t loops = 0;
    counter->search = 1;
    for (size_t i = 0; i < count;) {
        const BlockState *state = &counter->states.items[owned[i]];
        bool worth_it = function->by_clang ? state->visited != counter->search : state->closes_loop;
        uint64_t turns = worth_it ? cancel_one(counter, function, owned[i]) : 0;
        loops += turns;
        counter->search += turns > 0 || !function->by_clang;
        i = turns == 0 ? i + 1 : function->by_clang ? 0 : i;
    }
    return loops;
}

/* Returns the flow between the line's own blocks, and prepares the search for loops. */
static uint64_t inner_flow(LineCounter *counter, const NotedFunction *function, uint32_t source,
                           bool *has_loop) {
    const NotedBlock *block = &function->blocks.items[source];
    uint64_t flow = 0;
    for (uint32_t i = block->first_arc; i < block->first_arc + block->arc_count; i++) {
        const NotedArc *arc = &function->arcs.items[i];
        BlockState *target = &counter->states.items[arc->target];
        counter->residuals.items[i] = clamped(arc->count);
        flow += arc->count * target->owned;
        if (target->owned > 0 && arc->target <= source && is_positive(arc->count))
            *has_loop = target->closes_loop = true;
    }
    return flow;
}

uint64_t line_count(LineCounter *counter, const NotedFunction *function, const uint32_t *owned,
                    size_t count) {
    if (counter->states.count < function->block_count)
        VECTOR_ZEROED(&counter->states, function->block_count);
    VECTOR_RESERVE(&counter->residuals, function->arcs.count);
    BlockState *states = counter->states.items;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const NotedBlock *block = &function->blocks.items[owned[i]];
        states[owned[i]].owned++;
        total += owned[i] == FLOW_ENTRY ? block->count : block->inflow;
    }
    bool has_loop = false;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || owned[i] != owned[i - 1])
            total -= inner_flow(counter, function, owned[i], &has_loop);
    if (has_loop)
        total += count_loops(counter, function, owned, count);
    for (size_t i = 0; i < count; i++)
        states[owned[i]] = (BlockState){0};
    return total;
}

void line_counter_free(LineCounter *counter) {
    VECTOR_FREE(&counter->states);
    VECTOR_FREE(&counter->residuals);
    VECTOR_FREE(&counter->path);
}
