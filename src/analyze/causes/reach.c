#include "analyze/causes/reach.h"

/* Heads that reach more than this many gaps count as equal, so that time stays linear. */
enum { MAX_WEIGHED = 2048 };

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    int order = ORDER_OF(a->caller ? a->caller->line : 0, b->caller ? b->caller->line : 0);
    order = order ? order : ORDER_OF(a->to, b->to);
    return order ? order : ORDER_OF((uintptr_t)a->caller, (uintptr_t)b->caller);
}

static void index_edges(Reach *reach, size_t gap_count) {
    VECTOR_ZEROED(&reach->starts, gap_count + 1);
    VECTOR_EACH (const Edge, edge, &reach->edges)
        reach->starts.items[edge->from]++;
    for (size_t i = 0; i < gap_count; i++)
        reach->starts.items[i + 1] += reach->starts.items[i];
    Edge *unsorted = duplicate(reach->edges.items, reach->edges.count, sizeof(Edge));
    for (size_t i = reach->edges.count; i-- > 0;)
        reach->edges.items[--reach->starts.items[unsorted[i].from]] = unsorted[i];
    free(unsorted);
    for (size_t i = 0; i < gap_count; i++) {
        size_t first = reach->starts.items[i], count = reach->starts.items[i + 1] - first;
        if (count > 1)
            qsort(reach->edges.items + first, count, sizeof(Edge), compare_edges);
    }
}

static uint64_t position_key(const Gap *gap) {
    return (uint64_t)(uintptr_t)gap->function_file * 0x9e3779b97f4a7c15 + gap->function->line;
}

static bool stands_for_function(const Gap *gap, const Gap *other) {
    bool own = gap->file == gap->function_file, other_own = other->file == other->function_file;
    return own != other_own ? own : gap->line_count > other->line_count;
}

/* Inlining can give one function several gaps. Calls lead to one, and that to the rest. */
void reach_build(Reach *reach, const GapList *list) {
    const Gap *gaps = list->found.items;
    Map main_gaps = {0};
    for (uint32_t i = 0; i < list->found.count; i++)
        if (gaps[i].kind == GAP_FUNCTION && gaps[i].function->line != 0 &&
            stands_for_function(&gaps[i], &gaps[map_index(&main_gaps, position_key(&gaps[i]), i)]))
            map_set(&main_gaps, position_key(&gaps[i]), i);
    for (uint32_t i = 0; i < list->found.count; i++) {
        const Gap *gap = &gaps[i];
        if (gap->used_in != 0)
            VECTOR_PUSH(&reach->edges, (Edge){gap->used_in - 1, i, NULL});
        size_t main =
            gap->kind == GAP_FUNCTION ? map_get(&main_gaps, position_key(gap)) : MAP_ABSENT;
        if (main != MAP_ABSENT && main != i)
            VECTOR_PUSH(&reach->edges, (Edge){(uint32_t)main, i, NULL});
        for (uint32_t k = 0; main == i && k < gap->node->caller_count; k++) {
            const Caller *caller = &gap->node->callers[k];
            if (caller->gap && caller->gap != gap && caller->gap->kind != GAP_UNWIND &&
                naming_ties(caller->naming))
                VECTOR_PUSH(&reach->edges, (Edge){(uint32_t)(caller->gap - gaps), i, caller});
        }
    }
    map_free(&main_gaps);
    index_edges(reach, list->found.count);
}

void reach_free(Reach *reach) {
    VECTOR_FREE(&reach->edges);
    VECTOR_FREE(&reach->starts);
}

void reach_flood(const Reach *reach, uint32_t start, bool *marked) {
    Indices pending = {0};
    marked[start] = true;
    for (uint32_t at = start;; at = pending.items[--pending.count]) {
        for (size_t i = reach->starts.items[at]; i < reach->starts.items[at + 1]; i++) {
            uint32_t to = reach->edges.items[i].to;
            if (!marked[to])
                VECTOR_PUSH(&pending, to);
            marked[to] = true;
        }
        if (pending.count == 0)
            break;
    }
    VECTOR_FREE(&pending);
}

/* The gaps that nothing leads to, and one of each ring that nothing else leads to. */
static void mark_sources(const Reach *reach, size_t count, bool *sources) {
    bool *marked = allocate_zeroed(count, sizeof *marked);
    memset(sources, true, count);
    VECTOR_EACH (const Edge, edge, &reach->edges)
        sources[edge->to] = false;
    for (uint32_t i = 0; i < count; i++)
        if (sources[i])
            reach_flood(reach, i, marked);
    bool *settled = duplicate(marked, count, sizeof *marked);
    Indices rings = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!marked[i]) {
            VECTOR_PUSH(&rings, i);
            reach_flood(reach, i, marked);
        }
    /* A later one may lead to an earlier one, but never the reverse. */
    for (size_t i = rings.count; i-- > 0;)
        if (!settled[rings.items[i]]) {
            sources[rings.items[i]] = true;
            reach_flood(reach, rings.items[i], settled);
        }
    VECTOR_FREE(&rings);
    free(settled);
    free(marked);
}

static bool anything_ran(const FileCoverage *file) {
    VECTOR_EACH (const LineCount, line, &file->records.lines)
        if (line->count > 0)
            return true;
    return false;
}

static void join_entry_points(GapList *list, Reach *reach, bool *heads) {
    Gap *gaps = list->found.items, *first = NULL;
    bool ran = false;
    for (uint32_t i = 0; i < list->found.count; i++) {
        if (i == 0 || gaps[i].file != gaps[i - 1].file) {
            ran = anything_ran(gaps[i].file);
            first = NULL;
        }
        if (ran || !heads[i] || gaps[i].guard.file || gap_is_minor(&gaps[i]))
            continue;
        first = first ? first : &gaps[i];
        first->node->whole_file = true;
        heads[i] = first == &gaps[i];
        if (!heads[i])
            VECTOR_PUSH(&reach->edges, (Edge){(uint32_t)(first - gaps), i, NULL});
    }
    index_edges(reach, list->found.count);
}

typedef struct {
    uint32_t gap;
    uint64_t lines; /* that it reaches */
} Head;

typedef struct {
    const GapList *list;
    const Reach *reach;
    VECTOR(Head) heads;
    uint32_t *seen; /* for each worker and gap, 1 + the last head that reached it */
} Weighing;

static bool weigh_head(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Weighing *weighing = context;
    const Reach *reach = weighing->reach;
    Head *head = &weighing->heads.items[index];
    uint32_t *seen = weighing->seen + worker * weighing->list->found.count;
    uint32_t queue[MAX_WEIGHED], count = 0;
    queue[count++] = head->gap;
    seen[head->gap] = (uint32_t)index + 1;
    for (uint32_t done = 0; done < count; done++) {
        uint32_t at = queue[done];
        head->lines += weighing->list->found.items[at].line_count;
        for (size_t i = reach->starts.items[at];
             i < reach->starts.items[at + 1] && count < MAX_WEIGHED; i++) {
            uint32_t to = reach->edges.items[i].to;
            if (seen[to] != index + 1)
                queue[count++] = to;
            seen[to] = (uint32_t)index + 1;
        }
    }
    return true;
}

static int compare_heads(const void *left, const void *right) {
    const Head *a = left, *b = right;
    return a->lines != b->lines ? ORDER_OF(b->lines, a->lines) : ORDER_OF(a->gap, b->gap);
}

/* A test cannot go through a caller that only the function itself leads to. */
static const Caller *naming_of_head(const Gap *gap) {
    for (uint32_t i = 0; gap->kind == GAP_FUNCTION && i < gap->node->caller_count; i++)
        if (!gap->node->callers[i].gap || gap->node->callers[i].gap->node->head != gap)
            return &gap->node->callers[i];
    return NULL;
}

/* Breadth first, so that each function hangs on its shortest chain of calls. */
static void claim(Gap *gaps, const Reach *reach, uint32_t head, uint32_t *tying_edges,
                  Indices *queue) {
    queue->count = 0;
    VECTOR_PUSH(queue, head);
    for (size_t done = 0; done < queue->count; done++) {
        uint32_t at = queue->items[done];
        for (size_t i = reach->starts.items[at]; i < reach->starts.items[at + 1]; i++) {
            const Edge *edge = &reach->edges.items[i];
            Gap *gap = &gaps[edge->to];
            if (gap->node->head)
                continue;
            gap->node->head = &gaps[head];
            gap->node->caller = edge->caller;
            gap->node->depth = gaps[at].node->depth + 1;
            tying_edges[edge->to] = (uint32_t)i + 1;
            VECTOR_PUSH(queue, edge->to);
        }
    }
}

static void number_tree(Gap *gaps, const Reach *reach, uint32_t head, const uint32_t *tying_edges,
                        Indices *stack) {
    stack->count = 0;
    VECTOR_PUSH(stack, head);
    for (uint32_t order = 0; stack->count > 0; order++) {
        uint32_t at = stack->items[--stack->count];
        gaps[at].node->tree_order = order;
        for (size_t i = reach->starts.items[at + 1]; i-- > reach->starts.items[at];)
            if (tying_edges[reach->edges.items[i].to] == i + 1)
                VECTOR_PUSH(stack, reach->edges.items[i].to);
    }
}

static void mark_shared(const GapList *list, const Reach *reach) {
    const Gap *gaps = list->found.items;
    bool *shared = allocate_zeroed(list->found.count, sizeof *shared);
    VECTOR_EACH (const Edge, edge, &reach->edges)
        if (!shared[edge->to] && gaps[edge->from].node->head != gaps[edge->to].node->head)
            reach_flood(reach, edge->to, shared);
    for (size_t i = 0; i < list->found.count; i++)
        gaps[i].node->shared = shared[i];
    free(shared);
}

void gaps_find_heads(GapList *list, Workers workers) {
    size_t count = list->found.count;
    Reach reach = {0};
    reach_build(&reach, list);
    bool *is_head = allocate(count, sizeof *is_head);
    mark_sources(&reach, count, is_head);
    join_entry_points(list, &reach, is_head);

    Weighing weighing = {list, &reach,
                         .seen = allocate_zeroed(count * workers.jobs, sizeof(uint32_t))};
    for (uint32_t i = 0; i < count; i++) {
        Gap *gap = &list->found.items[i];
        if (is_head[i] && reach.starts.items[i] < reach.starts.items[i + 1])
            VECTOR_PUSH(&weighing.heads, (Head){.gap = i});
        if (is_head[i])
            gap->node->head = gap;
    }
    Error never;
    parallel_for(workers, NULL, weighing.heads.count, weigh_head, &weighing, &never);
    VECTOR_SORT(&weighing.heads, compare_heads);

    uint32_t *tying_edges = allocate_zeroed(count, sizeof *tying_edges);
    Indices scratch = {0};
    VECTOR_EACH (const Head, head, &weighing.heads) {
        claim(list->found.items, &reach, head->gap, tying_edges, &scratch);
        number_tree(list->found.items, &reach, head->gap, tying_edges, &scratch);
    }
    VECTOR_EACH (const Gap, gap, &list->found)
        if (gap->node->head == gap)
            gap->node->caller = naming_of_head(gap);
    mark_shared(list, &reach);
    VECTOR_FREE(&scratch);
    VECTOR_FREE(&weighing.heads);
    free(tying_edges);
    free(weighing.seen);
    free(is_head);
    reach_free(&reach);
}
