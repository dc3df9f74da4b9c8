#include "analyze/causes/reach.h"

#include "analyze/causes/steps.h"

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
    uint32_t *starts = reach->starts.items;
    VECTOR_EACH (const Edge, edge, &reach->edges)
        starts[edge->from]++;
    for (size_t i = 0; i < gap_count; i++)
        starts[i + 1] += starts[i];
    Edge *unsorted = duplicate(reach->edges.items, reach->edges.count, sizeof(Edge));
    for (size_t i = reach->edges.count; i-- > 0;)
        reach->edges.items[--starts[unsorted[i].from]] = unsorted[i];
    free(unsorted);
}

static bool stands_for_function(const Gap *gap, const Gap *other) {
    bool own = gap->file == gap->function_file, other_own = other->file == other->function_file;
    return own != other_own ? own : gap->line_count > other->line_count;
}

/* Inlining can give one function several gaps. Calls lead to one, and that to the rest. */
Reach reach_build(const GapList *list) {
    const Gap *gaps = list->found.items;
    Reach reach = {0};
    Map main_gaps = {0};
    for (uint32_t i = 0; i < list->found.count; i++) {
        if (gaps[i].kind != GAP_FUNCTION)
            continue;
        uint64_t key = position_key(gaps[i].function_file, gaps[i].function);
        if (stands_for_function(&gaps[i], &gaps[map_index(&main_gaps, key, i)]))
            map_set(&main_gaps, key, i);
    }
    for (uint32_t i = 0; i < list->found.count; i++) {
        const Gap *gap = &gaps[i];
        if (gap->used_in != 0)
            VECTOR_PUSH(&reach.edges, (Edge){gap->used_in - 1, i, NULL});
        if (gap->kind != GAP_FUNCTION)
            continue;
        size_t main = map_get(&main_gaps, position_key(gap->function_file, gap->function));
        gap->node->is_function = main == i && gap->file == gap->function_file;
        if (main != i)
            VECTOR_PUSH(&reach.edges, (Edge){(uint32_t)main, i, NULL});
        VECTOR_EACH (const Caller, caller, &gap->node->callers)
            if (main == i && caller->gap && caller->gap != gap && caller->gap->kind != GAP_UNWIND &&
                naming_ties(caller->naming))
                VECTOR_PUSH(&reach.edges, (Edge){(uint32_t)(caller->gap - gaps), i, caller});
    }
    map_free(&main_gaps);
    index_edges(&reach, list->found.count);
    return reach;
}

void reach_free(Reach *reach) {
    VECTOR_FREE(&reach->edges);
    VECTOR_FREE(&reach->starts);
    VECTOR_FREE(&reach->flood);
}

static void flood(Reach *reach, uint32_t at, bool *marked, size_t limit) {
    reach->flood.count = 0;
    marked[at] = true;
    for (size_t done = 0;; at = reach->flood.items[done++].to) {
        for (size_t i = reach->starts.items[at];
             i < reach->starts.items[at + 1] && reach->flood.count < limit; i++) {
            Edge edge = reach->edges.items[i];
            if (!marked[edge.to])
                VECTOR_PUSH(&reach->flood, edge);
            marked[edge.to] = true;
        }
        if (done == reach->flood.count)
            break;
    }
}

void reach_flood(Reach *reach, uint32_t start, bool *marked) {
    flood(reach, start, marked, SIZE_MAX);
}

/* The gaps that nothing leads to, and one of each ring that nothing else leads to. Of the starts
 * that it takes to flood all, a later one may lead to an earlier one, but never the reverse. */
static void mark_heads(Reach *reach, size_t count, bool *heads, bool *marked) {
    for (uint32_t i = 0; i < count; i++)
        if ((heads[i] = !marked[i]) != false)
            reach_flood(reach, i, marked);
    memset(marked, false, count);
    for (uint32_t i = (uint32_t)count; i-- > 0;)
        if ((heads[i] = heads[i] && !marked[i]) != false)
            reach_flood(reach, i, marked);
    memset(marked, false, count);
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

/* Nothing is marked, before or after. */
static Head weigh(const Gap *gaps, Reach *reach, uint32_t gap, bool *marked) {
    Head head = {gap, gaps[gap].line_count};
    flood(reach, gap, marked, MAX_WEIGHED - 1);
    marked[gap] = false;
    VECTOR_EACH (const Edge, edge, &reach->flood) {
        head.lines += gaps[edge->to].line_count;
        marked[edge->to] = false;
    }
    return head;
}

static int compare_heads(const void *left, const void *right) {
    const Head *a = left, *b = right;
    return a->lines != b->lines ? ORDER_OF(b->lines, a->lines) : ORDER_OF(a->gap, b->gap);
}

/* Each function hangs on its shortest chain of calls. A tree's order is first counted from the end
 * of each gap's parent, while `below` counts the gaps under each. */
static void claim(const Gap *gaps, Reach *reach, uint32_t head, bool *claimed, uint32_t *below) {
    reach_flood(reach, head, claimed);
    for (size_t i = reach->flood.count; i-- > 0;) {
        Edge edge = reach->flood.items[i];
        gaps[edge.to].node->tree_order = below[edge.from] += below[edge.to] + 1;
    }
    VECTOR_EACH (const Edge, edge, &reach->flood) {
        GapNode *node = gaps[edge->to].node, *parent = gaps[edge->from].node;
        node->head = &gaps[head];
        node->caller = edge->caller;
        node->depth = parent->depth + 1;
        node->tree_order = parent->tree_order + below[edge->from] + 1 - node->tree_order;
    }
}

/* A test cannot go through a caller that only the function itself leads to. */
static const Caller *naming_of_head(const Gap *gap) {
    VECTOR_EACH (const Caller, caller, &gap->node->callers)
        if (!caller->gap || caller->gap->node->head != gap)
            return caller;
    return NULL;
}

void gaps_find_heads(GapList *list) {
    const Gap *gaps = list->found.items;
    size_t count = list->found.count;
    Reach reach = reach_build(list);
    bool *claimed = allocate(count, sizeof(bool)), *marked = allocate_zeroed(count, sizeof(bool));
    mark_heads(&reach, count, claimed, marked);
    join_entry_points(list, &reach, claimed);

    VECTOR(Head) heads = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = reach.starts.items[i], edges = reach.starts.items[i + 1] - first;
        if (edges > 1)
            qsort(reach.edges.items + first, edges, sizeof(Edge), compare_edges);
        gaps[i].node->head = &gaps[i];
        if (claimed[i] && edges > 0)
            VECTOR_PUSH(&heads, weigh(gaps, &reach, i, marked));
    }
    VECTOR_SORT(&heads, compare_heads);
    uint32_t *below = allocate_zeroed(count, sizeof *below);
    VECTOR_EACH (const Head, head, &heads)
        claim(gaps, &reach, head->gap, claimed, below);

    VECTOR_EACH (const Edge, edge, &reach.edges)
        if (!marked[edge->to] && gaps[edge->from].node->head != gaps[edge->to].node->head)
            reach_flood(&reach, edge->to, marked);
    for (size_t i = 0; i < count; i++) {
        gaps[i].node->shared = marked[i];
        if (gaps[i].node->head == &gaps[i])
            gaps[i].node->caller = naming_of_head(&gaps[i]);
    }
    VECTOR_FREE(&heads);
    free(below);
    free(marked);
    free(claimed);
    reach_free(&reach);
}
