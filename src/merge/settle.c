#include "merge/settle.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/arena.h"
#include "merge/record_sum.h"
#include "model/symbol.h"
#include "model/symbol_match.h"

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

/* Maps a function's symbol to the index of the one that it joins, among the file's own. */
typedef Map Twins;

static void fold_twins(FileCoverage *file, const Twins *twins) {
    /* The file's own come last, so that the indices hold until then. */
    for (size_t i = 0; twins->count > 0 && i <= file->tests.count; i++) {
        Records *records = i < file->tests.count ? &file->tests.items[i].records : &file->records;
        RecordSum sum = {0};
        Records part = {.functions = records->functions};
        VECTOR_EACH (FunctionCount, function, &part.functions) {
            size_t twin = map_get(twins, name_key(function->symbol));
            if (twin != MAP_ABSENT)
                function->symbol = file->records.functions.items[twin].symbol;
        }
        record_sum_add(&sum, &part);
        records_free(&part);
        records->functions = record_sum_finish(&sum).functions;
    }
}

static void find_static_copies(const FunctionCounts *functions, Twins *twins) {
    Map firsts = {0};
    for (size_t i = 0; i < functions->count; i++) {
        const FunctionCount *function = &functions->items[i];
        Str unit, name = symbol_strip_unit(name_str(function->symbol), &unit);
        size_t first =
            unit.size > 0 ? map_index(&firsts, map_key(str_hash(name), function->line), i) : i;
        if (first != i)
            map_set(twins, name_key(function->symbol), first);
    }
    map_free(&firsts);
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

static void find_rust_twins(const FunctionCounts *functions, Twins *twins) {
    Arena arena = {0};
    RustNames names = demangle_rust_names(functions, &arena);
    const RustName *line = names.items, *kept = NULL;
    VECTOR_EACH (const RustName, name, &names) {
        line = line->function->line == name->function->line ? line : name;
        if (name == line || strcmp(name->name, name[-1].name) != 0)
            kept = first_instance(line, name);
        if (kept != name)
            map_set(twins, name_key(name->function->symbol),
                    (size_t)(kept->function - functions->items));
    }
    VECTOR_FREE(&names);
    arena_free(&arena);
}

void join_twin_functions(FileCoverage *file) {
    Twins twins = {0};
    if (str_ends_with(file->name, STR(".rs")))
        find_rust_twins(&file->records.functions, &twins);
    else
        find_static_copies(&file->records.functions, &twins);
    fold_twins(file, &twins);
    map_free(&twins);
}
