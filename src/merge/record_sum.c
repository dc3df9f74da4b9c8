#include "merge/record_sum.h"

#include "base/search.h"

/* The generic routines are inlined for each constant Kind, which makes its calls direct. */
#define GENERIC static inline __attribute__((always_inline))

typedef struct {
    size_t size;
    int (*order)(const void *a, const void *b);
    unsigned (*add)(void *sum, const void *part); /* returns clashes */
} Kind;

static int order_lines(const void *a, const void *b) {
    return ORDER_OF(((const LineCount *)a)->line, ((const LineCount *)b)->line);
}

static unsigned add_line(void *into, const void *from) {
    LineCount *sum = into;
    const LineCount *part = from;
    sum->count = saturating_add(sum->count, part->count);
    if (sum->checksum == part->checksum)
        return 0;
    /* The low bit tells the two kinds of checksum in use apart. */
    bool clash = sum->checksum && part->checksum && ((sum->checksum ^ part->checksum) & 1) == 0;
    sum->checksum = GREATER(sum->checksum, part->checksum);
    return clash ? CLASH_CHECKSUM : 0;
}

static int order_branches(const void *a, const void *b) {
    return branch_order(a, b);
}

static unsigned add_branch(void *into, const void *from) {
    BranchCount *sum = into;
    branch_add(sum, from);
    return sum->flags & BRANCH_ANONYMOUS ? CLASH_ANONYMOUS_ARMS : 0;
}

static int order_conditions(const void *a, const void *b) {
    return condition_order(a, b);
}

static unsigned add_condition(void *into, const void *from) {
    ConditionCount *sum = into;
    const ConditionCount *part = from;
    sum->count = saturating_add(sum->count, part->count);
    sum->unreachable |= part->unreachable;
    if (part->expression &&
        (!sum->expression || name_compare(part->expression, sum->expression) < 0))
        sum->expression = part->expression;
    return 0;
}

static int order_regions(const void *a, const void *b) {
    return region_order(a, b);
}

static unsigned add_region(void *into, const void *from) {
    RegionCount *sum = into;
    sum->count = saturating_add(sum->count, ((const RegionCount *)from)->count);
    return 0;
}

static const Kind region_kind = {sizeof(RegionCount), order_regions, add_region};
static const Kind line_kind = {sizeof(LineCount), order_lines, add_line};
static const Kind branch_kind = {sizeof(BranchCount), order_branches, add_branch};
static const Kind condition_kind = {sizeof(ConditionCount), order_conditions, add_condition};

GENERIC char *item_at(const Kind *kind, void *items, size_t index) {
    return (char *)items + index * kind->size;
}

GENERIC bool is_ordered(const Kind *kind, void *items, size_t count) {
    for (size_t next = 1; next < count; next++)
        if (kind->order(item_at(kind, items, next - 1), item_at(kind, items, next)) >= 0)
            return false;
    return true;
}

/* Returns the new count. */
GENERIC size_t sort_unique(const Kind *kind, void *items, size_t count, unsigned *clashes) {
    if (is_ordered(kind, items, count))
        return count;
    qsort(items, count, kind->size, kind->order);
    size_t last = 0;
    for (size_t next = 1; next < count; next++) {
        if (kind->order(item_at(kind, items, last), item_at(kind, items, next)) == 0)
            *clashes |= kind->add(item_at(kind, items, last), item_at(kind, items, next));
        else
            memmove(item_at(kind, items, ++last), item_at(kind, items, next), kind->size);
    }
    return last + 1;
}

/* The first index from `from` on whose item is not before `key`. It gallops: the key is mostly
 * near. */
GENERIC size_t seek(const Kind *kind, void *items, size_t from, size_t count, const void *key) {
    size_t end = from;
    for (size_t step = 1; end < count && kind->order(item_at(kind, items, end), key) < 0;
         step *= 2) {
        from = end + 1;
        end += step;
    }
    end = LESSER(end, count);
    LOWER_BOUND(passed, from < end ? end - from : 0,
                kind->order(item_at(kind, items, from + passed), key) < 0);
    return from + passed;
}

/* Adds the part's items that `sum` has, moves the others to the part's front, and counts those. */
GENERIC size_t add_known(const Kind *kind, void *sum, size_t sum_count, void *part,
                         size_t part_count, unsigned *clashes) {
    if (sum_count == 0)
        return part_count;
    size_t unknown = 0, at = 0;
    unsigned found_clashes = 0;
    for (size_t i = 0; i < part_count; i++) {
        const char *item = item_at(kind, part, i);
        bool known = at < sum_count && kind->order(item_at(kind, sum, at), item) == 0;
        if (!known) {
            at = seek(kind, sum, at, sum_count, item);
            known = at < sum_count && kind->order(item_at(kind, sum, at), item) == 0;
        }
        if (known)
            found_clashes |= kind->add(item_at(kind, sum, at++), item);
        else
            memmove(item_at(kind, part, unknown++), item, kind->size);
    }
    *clashes |= found_clashes;
    return unknown;
}

/* Merges the waiting items, none of whose keys is among the ordered ones. Returns the new count. */
GENERIC size_t settle(const Kind *kind, void *items, size_t ordered, size_t count,
                      unsigned *clashes) {
    if (ordered == count)
        return count;
    size_t left = sort_unique(kind, item_at(kind, items, ordered), count - ordered, clashes);
    count = ordered + left;
    if (ordered == 0)
        return count;
    char *waiting = duplicate(item_at(kind, items, ordered), left, kind->size);
    while (left > 0) {
        char *place = item_at(kind, items, ordered + left - 1);
        if (ordered > 0 &&
            kind->order(item_at(kind, items, ordered - 1), item_at(kind, waiting, left - 1)) > 0)
            memcpy(place, item_at(kind, items, --ordered), kind->size);
        else
            memcpy(place, item_at(kind, waiting, --left), kind->size);
    }
    free(waiting);
    return count;
}

#define SORT_UNIQUE(kind, v, clashes)                                                              \
    ((v)->count = sort_unique(kind, (v)->items, (v)->count, clashes))

unsigned records_order(Records *part) {
    unsigned clashes = 0;
    SORT_UNIQUE(&region_kind, &part->regions, &clashes);
    SORT_UNIQUE(&line_kind, &part->lines, &clashes);
    SORT_UNIQUE(&branch_kind, &part->branches, &clashes);
    SORT_UNIQUE(&condition_kind, &part->conditions, &clashes);
    return clashes;
}

/* Settles each array in which more than one item in `one_in` is waiting. */
static void settle_all(RecordSum *sum, size_t one_in) {
#define SETTLE(kind, v, ordered)                                                                   \
    if ((v)->count - (ordered) > (v)->count / one_in)                                              \
    (ordered) = (v)->count = settle(kind, (v)->items, ordered, (v)->count, &sum->clashes)
    SETTLE(&region_kind, &sum->records.regions, sum->ordered_regions);
    SETTLE(&line_kind, &sum->records.lines, sum->ordered_lines);
    SETTLE(&branch_kind, &sum->records.branches, sum->ordered_branches);
    SETTLE(&condition_kind, &sum->records.conditions, sum->ordered_conditions);
#undef SETTLE
}

static void add_functions(RecordSum *sum, FunctionCounts *part) {
    FunctionCounts *functions = &sum->records.functions;
    if (functions->count == 0)
        VECTOR_RESERVE(functions, part->count);
    size_t index = SIZE_MAX;
    VECTOR_EACH (const FunctionCount, added, part) {
        /* Inputs mostly list functions in the same order. */
        if (++index >= functions->count || functions->items[index].symbol != added->symbol)
            index = map_index(&sum->function_by_symbol, name_key(added->symbol), functions->count);
        if (index == functions->count) {
            VECTOR_PUSH(functions, *added);
            continue;
        }
        FunctionCount *function = &functions->items[index];
        if (function->line != added->line && function->line != 0 && added->line != 0)
            sum->clashes |= CLASH_FUNCTION_LINE;
        function->hits = saturating_add(function->hits, added->hits);
        function->line = lowest_known(function->line, added->line);
        function->end_line = GREATER(function->end_line, added->end_line);
        if (added->graph != NULL)
            function->graph = flow_graph_merge(function->graph, added->graph);
    }
    part->count = 0;
}

void record_sum_add(RecordSum *sum, Records *part) {
#define ADD(kind, field, ordered)                                                                  \
    part->field.count = add_known(kind, sum->records.field.items, ordered, part->field.items,      \
                                  part->field.count, &sum->clashes);                               \
    VECTOR_APPEND(&sum->records.field, part->field.items, part->field.count)
    ADD(&region_kind, regions, sum->ordered_regions);
    ADD(&line_kind, lines, sum->ordered_lines);
    ADD(&branch_kind, branches, sum->ordered_branches);
    ADD(&condition_kind, conditions, sum->ordered_conditions);
#undef ADD
    add_functions(sum, &part->functions);
    records_clear(part);
    settle_all(sum, 64);
}

void record_sum_absorb(RecordSum *sum, RecordSum *other) {
    unsigned clashes = sum->clashes | other->clashes;
    if (records_empty(&sum->records)) {
        record_sum_free(sum);
        *sum = *other;
        *other = (RecordSum){0};
    } else {
        settle_all(other, SIZE_MAX);
        clashes |= other->clashes;
        record_sum_add(sum, &other->records);
        record_sum_free(other);
    }
    sum->clashes |= clashes;
}

static int order_functions(const void *left, const void *right) {
    const FunctionCount *a = left, *b = right;
    return a->line != b->line ? ORDER_OF(a->line, b->line) : name_compare(a->symbol, b->symbol);
}

static const Kind function_kind = {sizeof(FunctionCount), order_functions, NULL};

Records record_sum_finish(RecordSum *sum) {
    settle_all(sum, SIZE_MAX);
    Records records = sum->records;
    if (!is_ordered(&function_kind, records.functions.items, records.functions.count)) {
        VECTOR_EACH (const FunctionCount, function, &records.functions)
            name_prefetch(function->symbol);
        VECTOR_SORT(&records.functions, order_functions);
    }
    VECTOR_EACH (FunctionCount, function, &records.functions) {
        graphs_prefetch(&records.functions, function);
        if (function->hits > 0)
            flow_graph_unfold(&function->graph);
    }
    map_free(&sum->function_by_symbol);
    *sum = (RecordSum){.clashes = sum->clashes};
    return records;
}

void record_sum_free(RecordSum *sum) {
    records_free(&sum->records);
    map_free(&sum->function_by_symbol);
    *sum = (RecordSum){0};
}

GENERIC size_t keep_shared(const Kind *kind, void *part, size_t part_count, void *whole,
                           size_t whole_count) {
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < part_count; i++) {
        const char *item = item_at(kind, part, i);
        at = seek(kind, whole, at, whole_count, item);
        if (at < whole_count && kind->order(item_at(kind, whole, at), item) == 0)
            memmove(item_at(kind, part, kept++), item, kind->size);
    }
    return kept;
}

void records_keep_shared(Records *part, const Records *whole) {
#define KEEP(kind, field)                                                                          \
    part->field.count = keep_shared(kind, part->field.items, part->field.count,                    \
                                    whole->field.items, whole->field.count)
    KEEP(&region_kind, regions);
    KEEP(&line_kind, lines);
    KEEP(&function_kind, functions);
    KEEP(&branch_kind, branches);
    KEEP(&condition_kind, conditions);
#undef KEEP
}
