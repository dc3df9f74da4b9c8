#include "read/gcov/replay.h"

#include "read/gcov/object.h"

static void *kept_copy(Replay *replay, const void *items, size_t count, size_t size) {
    return count > 0 ? memcpy(arena_allocate(&replay->arena, count, size), items, count * size)
                     : NULL;
}

#define KEEP(replay, vector)                                                                       \
    ((vector)->items = kept_copy(replay, (vector)->items, (vector)->count, sizeof *(vector)->items))

static uint32_t leader_of(KeptFunction *all, uint32_t index) {
    while (all[index].leader != index)
        index = all[index].leader = all[all[index].leader].leader;
    return index;
}

static void share_line(Replay *replay, uint32_t index, uint32_t source, uint32_t line) {
    KeptFunction *all = replay->functions.items;
    uint32_t first =
        leader_of(all, (uint32_t)map_index(&replay->by_line, map_pair(source, line), index));
    uint32_t own = leader_of(all, index), after_first = all[first].next;
    if (first == own)
        return;
    all[own].leader = first;
    all[first].next = all[own].next;
    all[own].next = after_first;
}

void replay_keep(Replay *replay, const NotedFunction *function, bool counted) {
    uint32_t index = (uint32_t)replay->functions.count;
    KeptFunction kept = {*function, counted, index, index, 0};
    kept.noted.symbol.data = (char *)arena_copy(&replay->arena, buffer_str(&function->symbol)).data;
    KEEP(replay, &kept.noted.arcs);
    KEEP(replay, &kept.noted.runs);
    KEEP(replay, &kept.noted.lines);
    KEEP(replay, &kept.noted.decisions);
    VECTOR_PUSH(&replay->functions, kept);
    map_set(&replay->by_ident, function->ident, index);
    share_line(replay, index, function->source, function->line);
    VECTOR_EACH (const LineRun, run, &function->runs)
        for (uint32_t i = 0; i < run->line_count; i++)
            share_line(replay, index, run->source, function->lines.items[run->first_line + i]);
}

static int compare_indices(const void *a, const void *b) {
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Where only hits are wanted, most functions can be passed over. */
static void choose(Replay *replay, const CounterFile *counters, bool all) {
    KeptFunction *functions = replay->functions.items;
    replay->turn++;
    replay->chosen.count = 0;
    for (uint32_t i = 0; all && i < replay->functions.count; i++)
        VECTOR_PUSH(&replay->chosen, i);
    for (size_t i = 0; !all && i < counters->functions.count; i++) {
        size_t at = map_get(&replay->by_ident, counters->functions.items[i].ident);
        for (; at != MAP_ABSENT && functions[at].turn != replay->turn; at = functions[at].next) {
            functions[at].turn = replay->turn;
            VECTOR_PUSH(&replay->chosen, (uint32_t)at);
        }
    }
    VECTOR_SORT(&replay->chosen, compare_indices);
}

/* Solving changes the arcs and the decisions, and fills the blocks. */
static NotedFunction *restore(Replay *replay, const NotedFunction *kept) {
    NotedFunction *work = &replay->work, before = *work;
    *work = *kept;
    work->arcs = before.arcs;
    work->decisions = before.decisions;
    work->blocks = before.blocks;
    work->arcs.count = work->decisions.count = 0;
    VECTOR_APPEND(&work->arcs, kept->arcs.items, kept->arcs.count);
    VECTOR_APPEND(&work->decisions, kept->decisions.items, kept->decisions.count);
    return work;
}

void replay_test(Replay *replay, const ObjectSources *sources, const TestCounters *test) {
    const Reading *reading = sources->reading;
    CounterSum own = {0};
    counter_sum_add(&own, test->packed);
    choose(replay, &own.file, reading->sink->tests != TESTS_HITS);
    Object object = {
        .reading = reading, .sources = sources, .test = test->test, .share = SHARE_TEST};
    VECTOR_EACH (const uint32_t, index, &replay->chosen) {
        const KeptFunction *kept = &replay->functions.items[*index];
        NotedFunction *function = restore(replay, &kept->noted);
        const FunctionCounters *counters = counter_file_find(&own.file, function->ident);
        if (!kept->counted || function_solve(&replay->solver, function, counters, &own.file.layout))
            object_add_function(&object, function, kept->counted, (InstanceKey){0});
    }
    if (replay->chosen.count > 0)
        object_deliver(&object, false);
    object_free(&object);
    counter_sum_free(&own);
}

void replay_free(Replay *replay) {
    VECTOR_FREE(&replay->functions);
    VECTOR_FREE(&replay->chosen);
    VECTOR_FREE(&replay->work.arcs);
    VECTOR_FREE(&replay->work.decisions);
    VECTOR_FREE(&replay->work.blocks);
    map_free(&replay->by_ident);
    map_free(&replay->by_line);
    arena_free(&replay->arena);
    solver_free(&replay->solver);
}
