#include "merge/settle.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/arena.h"
#include "merge/record_sum.h"
#include "model/symbol.h"

void number_positioned_arms(FileCoverage *file) {
    BranchCounts *arms = &file->records.branches;
    Map numbers = {0}; /* by line and position */
    uint32_t line = 0, next = 0;
    VECTOR_EACH (const BranchCount, arm, arms) {
        if (arm->column == 0)
            continue;
        next = arm->line == line ? next : 0;
        line = arm->line;
        next += map_index(&numbers, map_pair(line, arm->block), next) == next;
    }
    for (size_t i = 0; numbers.count > 0 && i <= file->tests.count; i++) {
        Records *records = i < file->tests.count ? &file->tests.items[i].records : &file->records;
        VECTOR_EACH (BranchCount, arm, &records->branches) {
            size_t number =
                arm->column ? map_get(&numbers, map_pair(arm->line, arm->block)) : MAP_ABSENT;
            if (number != MAP_ABSENT) {
                arm->block = (uint32_t)number;
                arm->id += 2 * arm->block;
            }
        }
        records_order(records);
    }
    map_free(&numbers);
}

/* Every function with an entry in `twins` takes that one's symbol, and its count goes there. */
static void fold_twins(FunctionCounts *functions, const Map *twins, const Name *const *symbols) {
    RecordSum sum = {0};
    Records part = {.functions = *functions};
    VECTOR_EACH (FunctionCount, function, &part.functions) {
        size_t twin = map_get(twins, name_key(function->symbol));
        function->symbol = twin == MAP_ABSENT ? function->symbol : symbols[twin];
    }
    record_sum_add(&sum, &part);
    records_free(&part);
    *functions = record_sum_finish(&sum).functions;
}

static bool is_name_byte(char c) {
    return isalnum((unsigned char)c) || c == '_' || c & 0x80;
}

/* Where no instance is made, rustc lists a generic function with `_` for each argument. This gives
 * the glob for its instances, or NULL for any other name. */
static const char *instance_pattern(Arena *arena, const char *name) {
    char *pattern = ARENA_NEW(arena, char, 2 * strlen(name) + 1), *end = pattern;
    bool is_generic = false;
    for (const char *at = name; *at; at++) {
        bool is_blank = *at == '_' && at > name && !is_name_byte(at[-1]) && !is_name_byte(at[1]) &&
                        at[-1] != ':' && at[-1] != '\'';
        if (strchr("*?[\\", *at))
            *end++ = '\\';
        *end++ = (char)(is_blank ? '*' : *at);
        is_generic |= is_blank;
    }
    return is_generic ? pattern : NULL;
}

typedef struct {
    const char *name, *pattern;
    const FunctionCount *function;
} RustName;

typedef VECTOR(RustName) RustNames;

/* Along each line, placeholders come last. */
static int compare_rust_names(const void *left, const void *right) {
    const RustName *a = left, *b = right;
    if (a->function->line != b->function->line)
        return ORDER_OF(a->function->line, b->function->line);
    if (!a->pattern != !b->pattern)
        return a->pattern ? 1 : -1;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : ORDER_OF(a->function, b->function);
}

/* In the older mangling, one hash stands for the crate and for the type arguments. */
static RustNames demangle_rust_names(const FunctionCounts *functions, Arena *arena) {
    RustNames names = {0};
    Buffer text = {0};
    VECTOR_EACH (const FunctionCount, function, functions) {
        text.size = 0;
        if (!str_starts_with(name_str(function->symbol), STR("_R")) ||
            !symbol_demangle(&text, name_str(function->symbol), SYMBOL_FULL, NULL))
            continue;
        const char *name = arena_copy(arena, buffer_str(&text)).data;
        VECTOR_PUSH(&names, (RustName){name, function->hits ? NULL : instance_pattern(arena, name),
                                       function});
    }
    buffer_free(&text);
    VECTOR_SORT(&names, compare_rust_names);
    return names;
}

/* `line` is the first name on its line. */
static const RustName *first_instance(const RustName *line, const RustName *name) {
    for (; name->pattern && !line->pattern; line++)
        if (fnmatch(name->pattern, line->name, 0) == 0)
            return line;
    return name;
}

void join_rust_twins(FileCoverage *file) {
    if (!str_ends_with(file->name, STR(".rs")))
        return;
    Arena arena = {0};
    RustNames names = demangle_rust_names(&file->records.functions, &arena);
    const Name **symbols = ARENA_NEW(&arena, const Name *, names.count);
    Map twins = {0};
    const RustName *line = names.items, *kept = NULL;
    VECTOR_EACH (const RustName, name, &names) {
        line = line->function->line == name->function->line ? line : name;
        if (name == line || strcmp(name->name, name[-1].name) != 0)
            kept = first_instance(line, name);
        symbols[name - names.items] = name->function->symbol;
        if (kept != name)
            map_set(&twins, name_key(name->function->symbol), (size_t)(kept - names.items));
    }
    for (size_t i = 0; twins.count > 0 && i <= file->tests.count; i++)
        fold_twins(i < file->tests.count ? &file->tests.items[i].records.functions
                                         : &file->records.functions,
                   &twins, symbols);
    VECTOR_FREE(&names);
    arena_free(&arena);
    map_free(&twins);
}
