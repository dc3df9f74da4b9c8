#include "read/llvm/json/function.h"

#include "base/limits.h"
#include "base/map.h"
#include "base/search.h"

typedef struct {
    uint32_t line, column, file;
} Place;

/* A branch, or with `terms` a decision. */
typedef struct {
    Place place, end;
    Place use; /* in file 0 */
    uint64_t true_count, false_count;
    uint32_t terms;
    unsigned arms;
    uint64_t constants;
    size_t number;     /* orders those of one position */
    size_t first_term; /* in LlvmFunction.covered */
} Item;

typedef struct {
    Place place;
    size_t claimed; /* how many from here on have been matched with a decision */
} Mark;

struct LlvmFunction {
    FunctionCount record;
    VECTOR(Item) items;
    VECTOR(bool) covered;
    VECTOR(Place) uses; /* of macros */
    Map use_of_file;
    VECTOR(Mark) marks; /* terms and uses of macros: what a decision can consist of */
};

LlvmFunction *llvm_function_new(void) {
    return allocate_zeroed(1, sizeof(LlvmFunction));
}

void llvm_function_free(LlvmFunction *function) {
    VECTOR_FREE(&function->items);
    VECTOR_FREE(&function->covered);
    VECTOR_FREE(&function->uses);
    map_free(&function->use_of_file);
    VECTOR_FREE(&function->marks);

    free(function);
}

void llvm_function_start(LlvmFunction *function) {
    function->record = (FunctionCount){0};
    function->items.count = function->covered.count = 0;
    function->uses.count = function->marks.count = 0;
    map_clear(&function->use_of_file);
}

static Item item_at(const LlvmRegion *region) {
    return (Item){.place = {region->line, region->column, region->file},
                  .end = {region->end_line, region->end_column, 0}};
}

void llvm_function_add_region(LlvmFunction *function, const LlvmRegion *region) {
    if (region->kind == LLVM_EXPANSION) {
        Place place = item_at(region).place;
        map_set(&function->use_of_file, region->expanded_file, function->uses.count);
        VECTOR_PUSH(&function->uses, place);
        VECTOR_PUSH(&function->marks, (Mark){place, 0});
    }
    FunctionCount *record = &function->record;
    if (region->file == 0 && record->line == 0)
        record->line = region->line;
    if (region->file == 0 && region->kind == LLVM_CODE)
        record->end_line = GREATER(record->end_line, region->end_line);
}

void llvm_function_add_branch(LlvmFunction *function, const LlvmRegion *region,
                              uint64_t false_count, unsigned arms) {
    Item item = item_at(region);
    item.true_count = region->count;
    item.false_count = false_count;
    item.arms = arms;
    VECTOR_PUSH(&function->items, item);
    if (region->kind == LLVM_TERM)
        VECTOR_PUSH(&function->marks, (Mark){item.place, 0});
}

void llvm_function_add_decision(LlvmFunction *function, const LlvmRegion *region,
                                const bool *covered, size_t terms, uint64_t constants) {
    Item item = item_at(region);
    item.constants = constants;
    item.terms = (uint32_t)terms;
    item.first_term = function->covered.count;
    VECTOR_APPEND(&function->covered, covered, terms);
    if (terms > 0)
        VECTOR_PUSH(&function->items, item);
}

static int compare_places(Place a, Place b) {
    if (a.line != b.line)
        return ORDER_OF(a.line, b.line);
    return a.column != b.column ? ORDER_OF(a.column, b.column) : ORDER_OF(a.file, b.file);
}

static int compare_marks(const void *left, const void *right) {
    return compare_places(((const Mark *)left)->place, ((const Mark *)right)->place);
}

/* A decision that does not name its file lies in that of the first mark in its range. Each use of
 * a macro repeats both, so a mark serves only once. */
static uint32_t file_of_decision(LlvmFunction *function, const Item *decision) {
    Mark *marks = function->marks.items;
    Place start = {decision->place.line, decision->place.column, 0};
    LOWER_BOUND(low, function->marks.count, compare_places(marks[low].place, start) < 0);
    size_t next = low < function->marks.count ? low + marks[low].claimed++ : low;
    bool inside =
        next < function->marks.count && compare_places(marks[next].place, decision->end) < 0;
    return inside ? marks[next].place.file : 0;
}

/* Its line is 0 if nothing in file 0 leads there. */
static Place outermost_use(const LlvmFunction *function, Place place) {
    for (int depth = 0; place.file != 0; depth++) {
        size_t use = map_get(&function->use_of_file, place.file);
        if (use == MAP_ABSENT || depth == LIMIT_NESTING)
            return (Place){0};
        place = function->uses.items[use];
    }
    return place;
}

static int compare_uses(const Item *a, const Item *b) {
    return a->terms != b->terms ? ORDER_OF(a->terms, b->terms) : compare_places(a->use, b->use);
}

static int compare_items(const void *left, const void *right) {
    const Item *a = left, *b = right;
    int order = compare_uses(a, b);
    if (order == 0)
        order = ORDER_OF(a->place.file, b->place.file);
    if (order == 0)
        order = compare_places(a->place, b->place);
    if (order == 0)
        order = compare_places(a->end, b->end);
    return order != 0 ? order : ORDER_OF(a->number, b->number);
}

static void add_points(const LlvmFunction *function, const Item *item, uint32_t ordinal,
                       LlvmPoints *points) {
    LlvmPoint point = {item->true_count,     item->false_count, item->terms, item->use.line,
                       item->use.column,     ordinal,           0,           item->arms,
                       item->place.file != 0};
    if (item->terms == 0)
        llvm_points_add(points, point);
    /* An independence pair shows both outcomes of its term at once. */
    for (; point.term < item->terms; point.term++) {
        point.arms = point.term < 64 && item->constants >> point.term & 1 ? 0 : ARMS_BOTH;
        point.true_count = point.false_count =
            function->covered.items[item->first_term + point.term];
        llvm_points_add(points, point);
    }
}

void llvm_function_deliver(LlvmFunction *function, const Name *symbol, uint64_t hits,
                           Records *records, LlvmPoints *points) {
    function->record.symbol = symbol;
    function->record.hits = hits;
    VECTOR_PUSH(&records->functions, function->record);
    if (function->covered.count > 0)
        VECTOR_SORT(&function->marks, compare_marks);
    VECTOR_EACH (Item, item, &function->items) {
        if (item->terms > 0 && item->place.file == LLVM_FILE_UNKNOWN)
            item->place.file = file_of_decision(function, item);
        item->number = (size_t)(item - function->items.items);
        item->use = outermost_use(function, item->place);
    }
    VECTOR_SORT(&function->items, compare_items);
    uint32_t ordinal = 0;
    VECTOR_EACH (const Item, item, &function->items) {
        ordinal =
            item != function->items.items && compare_uses(item - 1, item) == 0 ? ordinal + 1 : 0;
        if (item->use.line != 0)
            add_points(function, item, ordinal, points);
    }
}
