/* A function's "filenames" has an entry for each file number. Its other arrays hold tuples that
 * start with line, column, end line and end column:
 *
 *     regions        ..., count, file, expanded file, kind
 *     branches       ..., true count, false count, file, expanded file, kind
 *     mcdc_records   ..., expanded file, kind, [whether each term has an independence pair]
 *
 * Later versions put two counts and then the file before a decision's expanded file. */
#include "read/llvm/json/json_function.h"

enum { MAX_VALUES = 9 };

typedef struct {
    uint64_t values[MAX_VALUES];
    size_t count;
} Tuple;

/* Reads a tuple's numbers, and its first array of flags into `covered`. */
static Tuple read_tuple(JsonFunction *item, Fields *fields, size_t least) {
    JsonReader *json = fields->json;
    Tuple tuple = {0};
    bool past_numbers = false;
    item->covered.count = 0;
    json_enter_array(json);
    tuple.count = json_read_small_counts(json, tuple.values, MAX_VALUES);
    while (json_next_item(json)) {
        if (!past_numbers && json_peek(json) == JSON_ARRAY) {
            for (json_enter_array(json); json_next_item(json);)
                VECTOR_PUSH(&item->covered, json_read_bool(json));
            past_numbers = true;
        } else if (past_numbers || tuple.count == MAX_VALUES) {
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

static uint32_t narrowed(uint64_t value) {
    return (uint32_t)LESSER(value, UINT32_MAX);
}

static LlvmRegion region_of(const Tuple *tuple, uint64_t file, uint64_t kind) {
    const uint64_t *values = tuple->values;
    return (LlvmRegion){values[4],
                        narrowed(values[0]),
                        narrowed(values[1]),
                        narrowed(values[2]),
                        narrowed(values[3]),
                        narrowed(file),
                        0,
                        kind > LLVM_TERM ? LLVM_SKIPPED : (LlvmKind)kind};
}

static void read_region(JsonFunction *item, Fields *fields) {
    Tuple tuple = read_tuple(item, fields, 8);
    LlvmRegion region = region_of(&tuple, tuple.values[5], tuple.values[7]);
    region.expanded_file = narrowed(tuple.values[6]);
    llvm_function_add_region(item->function, &region);
    if (region.kind == LLVM_CODE)
        VECTOR_PUSH(&item->code, region);
}

static void read_branch(JsonFunction *item, Fields *fields) {
    Tuple tuple = read_tuple(item, fields, 9);
    VECTOR_PUSH(&item->branches,
                (JsonBranch){region_of(&tuple, tuple.values[6], tuple.values[8]), tuple.values[5]});
}

static void read_decision(JsonFunction *item, Fields *fields) {
    Tuple tuple = read_tuple(item, fields, 6);
    LlvmRegion region = region_of(
        &tuple, tuple.count == MAX_VALUES ? tuple.values[6] : LLVM_FILE_UNKNOWN, LLVM_DECISION);
    llvm_function_add_decision(item->function, &region, item->covered.items, item->covered.count,
                               0);
}

static void read_path(JsonFunction *item, Fields *fields) {
    Str spelled = json_read_string(fields->json);
    size_t index = map_index(&item->path_by_spelling, str_hash(spelled), item->known_paths.count);
    if (index == item->known_paths.count)
        VECTOR_PUSH(&item->known_paths, field_path(fields, STR(""), spelled));
    VECTOR_PUSH(&item->paths, item->known_paths.items[index]);
}

static void read_each(JsonFunction *item, Fields *fields, void (*read)(JsonFunction *, Fields *)) {
    for (json_enter_array(fields->json); json_next_item(fields->json);)
        read(item, fields);
}

/* From LLVM 20 on, the export has both sides of `while (1)`, and only the text shows that one
 * cannot be taken. */
static unsigned unfolded_arms(JsonFunction *item, const JsonBranch *branch,
                              const SourceProvider *sources) {
    const LlvmRegion *region = &branch->region;
    uint32_t width = region->end_column - region->column;
    if ((region->count > 0 && branch->false_count > 0) || region->line != region->end_line ||
        width > strlen("false") || region->file >= item->paths.count || !sources->load)
        return ARMS_BOTH;
    const Name *path = item->paths.items[region->file];
    size_t index = map_index(&item->source_by_path, name_key(path), item->sources.count);
    if (index == item->sources.count) {
        VECTOR_PUSH(&item->sources, (SourceText){0});
        sources->load(sources->context, path, &VECTOR_LAST(&item->sources));
    }
    Str text = str_take(
        str_drop(source_line(&item->sources.items[index], region->line), region->column - 1),
        width);
    if (branch->false_count == 0 && (str_equal(text, STR("1")) || str_equal(text, STR("true"))))
        return ARM_TRUE;
    return region->count == 0 && (str_equal(text, STR("0")) || str_equal(text, STR("false")))
               ? ARM_FALSE
               : ARMS_BOTH;
}

bool json_function_read(JsonFunction *item, Fields *fields) {
    JsonReader *json = fields->json;
    bool has_count = false;
    item->symbol = NULL;
    item->paths.count = item->code.count = item->branches.count = 0;
    llvm_function_start(item->function);
    json_enter_object(json);
    for (Str key; json_next_key(json, &key);) {
        has_count |= str_equal(key, STR("count"));
        if (str_equal(key, STR("name")))
            item->symbol = field_symbol(fields, json_read_string(json));
        else if (str_equal(key, STR("count")))
            item->hits = field_json_count(fields);
        else if (str_equal(key, STR("filenames")))
            read_each(item, fields, read_path);
        else if (str_equal(key, STR("regions")))
            read_each(item, fields, read_region);
        else if (str_equal(key, STR("branches")))
            read_each(item, fields, read_branch);
        else if (str_equal(key, STR("mcdc_records")))
            read_each(item, fields, read_decision);
        else
            json_skip(json);
    }
    if (item->symbol == NULL || !has_count || item->paths.count == 0)
        fields_reject(fields, "a function lacks \"name\", \"count\" or \"filenames\"");
    VECTOR_EACH (const JsonBranch, branch, &item->branches)
        llvm_function_add_branch(item->function, &branch->region, branch->false_count,
                                 unfolded_arms(item, branch, &fields->reading->options->sources));
    return !json_failed(json);
}

void json_function_free(JsonFunction *item) {
    llvm_function_free(item->function);
    VECTOR_EACH (SourceText, source, &item->sources)
        source_free(source);
    VECTOR_FREE(&item->sources);
    VECTOR_FREE(&item->paths);
    VECTOR_FREE(&item->code);
    VECTOR_FREE(&item->branches);
    VECTOR_FREE(&item->covered);
    VECTOR_FREE(&item->known_paths);
    map_free(&item->path_by_spelling);
    map_free(&item->source_by_path);
}
