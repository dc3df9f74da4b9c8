/* A function's "filenames" has an entry for its own file, numbered 0, and one for each use of a
 * macro. Its other arrays hold tuples that start with line, column, end line and end column:
 *
 *     regions        ..., count, file, expanded file, kind
 *     branches       ..., true count, false count, file, expanded file, kind
 *     mcdc_records   ..., expanded file, kind, [whether each term has an independence pair]
 *
 * Later versions put two counts and then the file before a decision's expanded file. */
#include "read/llvm_cov/function.h"

#include "base/limits.h"
#include "base/map.h"
#include "base/number.h"

enum { KIND_CODE = 0, KIND_EXPANSION = 1, KIND_TERM = 6 };
enum { MOST_VALUES = 9 };
#define FILE_UNKNOWN UINT32_MAX

typedef struct {
    uint32_t line, column, file;
} Place;

/* A branch, or with `terms` a decision. */
typedef struct {
    Place place, end;
    Place use; /* in file 0 */
    uint64_t true_count, false_count;
    uint32_t terms;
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
    Buffer spelled_path;
    const Name *path;
};

typedef struct {
    uint64_t values[MOST_VALUES];
    size_t count;
} Tuple;

LlvmFunction *llvm_function_new(void) {
    return allocate_zeroed(1, sizeof(LlvmFunction));
}

void llvm_function_free(LlvmFunction *function) {
    VECTOR_FREE(&function->items);
    VECTOR_FREE(&function->covered);
    VECTOR_FREE(&function->uses);
    map_free(&function->use_of_file);
    VECTOR_FREE(&function->marks);
    buffer_free(&function->spelled_path);
    free(function);
}

/* Reads a tuple's numbers, and its first array of flags into `covered`. */
static Tuple read_tuple(LlvmFunction *function, Fields *fields, size_t least) {
    JsonReader *json = fields->json;
    Tuple tuple = {0};
    bool past_numbers = false;
    for (json_enter_array(json); json_next_item(json);) {
        if (!past_numbers && json_peek(json) == JSON_ARRAY) {
            for (json_enter_array(json); json_next_item(json);)
                VECTOR_PUSH(&function->covered, json_read_bool(json));
            past_numbers = true;
        } else if (past_numbers || tuple.count == MOST_VALUES) {
            json_skip(json);
        } else {
            tuple.values[tuple.count] =
                tuple.count < 3 ? field_json_number(fields) : field_json_count(fields);
            tuple.count++;
        }
    }
    if (tuple.count < least)
        fields_reject(fields, "a region, branch or decision has fewer than %zu numbers", least);
    return tuple;
}

static Place start_of(const Tuple *tuple, uint64_t file) {
    return (Place){(uint32_t)tuple->values[0], (uint32_t)tuple->values[1],
                   (uint32_t)LESSER(file, FILE_UNKNOWN)};
}

static Place end_of(const Tuple *tuple) {
    return (Place){(uint32_t)tuple->values[2], (uint32_t)tuple->values[3], 0};
}

static void read_region(LlvmFunction *function, Fields *fields) {
    Tuple tuple = read_tuple(function, fields, 8);
    Place place = start_of(&tuple, tuple.values[5]);
    uint64_t expanded_file = tuple.values[6], kind = tuple.values[7];
    if (kind == KIND_EXPANSION) {
        map_set(&function->use_of_file, expanded_file, function->uses.count);
        VECTOR_PUSH(&function->uses, place);
        VECTOR_PUSH(&function->marks, (Mark){place, 0});
    }
    FunctionCount *record = &function->record;
    if (place.file == 0 && record->line == 0)
        record->line = place.line;
    if (place.file == 0 && kind == KIND_CODE)
        record->end_line = GREATER(record->end_line, (uint32_t)tuple.values[2]);
}

static void read_branch(LlvmFunction *function, Fields *fields) {
    Tuple tuple = read_tuple(function, fields, 9);
    Place place = start_of(&tuple, tuple.values[6]);
    VECTOR_PUSH(&function->items, (Item){.place = place,
                                         .end = end_of(&tuple),
                                         .true_count = tuple.values[4],
                                         .false_count = tuple.values[5]});
    if (tuple.values[8] == KIND_TERM)
        VECTOR_PUSH(&function->marks, (Mark){place, 0});
}

static void read_decision(LlvmFunction *function, Fields *fields) {
    size_t first_term = function->covered.count;
    Tuple tuple = read_tuple(function, fields, 6);
    Item decision = {
        .place = start_of(&tuple, tuple.count == MOST_VALUES ? tuple.values[6] : FILE_UNKNOWN),
        .end = end_of(&tuple),
        .terms = (uint32_t)(function->covered.count - first_term),
        .first_term = first_term};
    if (decision.terms > 0)
        VECTOR_PUSH(&function->items, decision);
}

static void read_each(LlvmFunction *function, Fields *fields,
                      void (*read)(LlvmFunction *, Fields *)) {
    for (json_enter_array(fields->json); json_next_item(fields->json);)
        read(function, fields);
}

static const Name *read_own_file(LlvmFunction *function, Fields *fields) {
    JsonReader *json = fields->json;
    json_enter_array(json);
    if (!json_next_item(json))
        return NULL;
    Str path = json_read_string(json);
    if (function->path == NULL || !str_equal(path, buffer_str(&function->spelled_path))) {
        function->spelled_path.size = 0;
        buffer_add(&function->spelled_path, path);
        function->path = field_path(fields, STR(""), path);
    }
    while (json_next_item(json))
        json_skip(json);
    return function->path;
}

const Name *llvm_function_read(LlvmFunction *function, Fields *fields) {
    JsonReader *json = fields->json;
    const Name *path = NULL;
    bool has_count = false;
    function->record = (FunctionCount){0};
    function->items.count = function->covered.count = 0;
    function->uses.count = function->marks.count = 0;
    map_free(&function->use_of_file);
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        has_count |= str_equal(key, STR("count"));
        if (str_equal(key, STR("name")))
            function->record.symbol = field_symbol(fields, json_read_string(json));
        else if (str_equal(key, STR("count")))
            function->record.hits = field_json_count(fields);
        else if (str_equal(key, STR("filenames")))
            path = read_own_file(function, fields);
        else if (str_equal(key, STR("regions")))
            read_each(function, fields, read_region);
        else if (str_equal(key, STR("branches")))
            read_each(function, fields, read_branch);
        else if (str_equal(key, STR("mcdc_records")))
            read_each(function, fields, read_decision);
        else
            json_skip(json);
    }
    if (function->record.symbol == NULL || !has_count || path == NULL)
        fields_reject(fields, "a function lacks \"name\", \"count\" or \"filenames\"");
    return json_failed(json) ? NULL : path;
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
    size_t low = 0, high = function->marks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_places(marks[middle].place, start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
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
    return order != 0 ? order : compare_places(a->end, b->end);
}

static void add_points(const LlvmFunction *function, const Item *item, uint32_t ordinal,
                       LlvmPoints *points) {
    LlvmPoint point = {item->true_count,
                       item->false_count,
                       item->terms,
                       item->use.line,
                       item->use.column,
                       ordinal,
                       0};
    if (item->terms == 0)
        llvm_points_add(points, point);
    /* An independence pair shows both outcomes of its term at once. */
    for (; point.term < item->terms; point.term++) {
        point.true_count = point.false_count =
            function->covered.items[item->first_term + point.term];
        llvm_points_add(points, point);
    }
}

void llvm_function_deliver(LlvmFunction *function, Records *records, LlvmPoints *points) {
    VECTOR_PUSH(&records->functions, function->record);
    if (function->covered.count > 0)
        VECTOR_SORT(&function->marks, compare_marks);
    VECTOR_EACH (Item, item, &function->items) {
        if (item->terms > 0 && item->place.file == FILE_UNKNOWN)
            item->place.file = file_of_decision(function, item);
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
