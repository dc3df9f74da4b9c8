#include "analyze/gaps/table.h"

#include "analyze/cells.h"
#include "analyze/gaps/words.h"
#include "model/symbol.h"

static const Column columns[] = {
    {.name = "id"},
    {.name = "kind", .title = "Kind"},
    {.name = "file", .title = "File"},
    {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
    {.name = "last_line", .title = "To", .style = COLUMN_NUMBER},
    {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
    {.name = "function"},
    {.name = "guard_line", .title = "Guard line", .style = COLUMN_NUMBER, .optional = true},
    {.name = "guard_hits", .title = "Evaluated", .style = COLUMN_COUNT, .optional = true},
    {.name = "self_percent",
     .title = "Samples",
     .style = COLUMN_PERCENT,
     .decimals = 1,
     .optional = true},
    {.name = "short_name", .title = "Function", .optional = true},
    {.name = "symbol"},
    {.name = "guard_file"},
    {.name = "guard", .title = "Guard", .optional = true},
    {.name = "shared"},
    {.name = "inferred"},
};

/* Demangling is the dear part of a row, so each function's names are made once. */
typedef struct {
    Str full, brief;
} FunctionNames;

typedef struct {
    VECTOR(FunctionNames) names;
    Map by_symbol;
    Buffer scratch;
    Notices *notices;
} NameCache;

static FunctionNames names_of(NameCache *cache, const Gap *gap, Arena *arena) {
    if (!gap->function)
        return (FunctionNames){0};
    const Name *symbol = gap->function->symbol;
    size_t index = map_index(&cache->by_symbol, name_key(symbol), cache->names.count);
    if (index < cache->names.count)
        return cache->names.items[index];
    FunctionNames names;
    cache->scratch.size = 0;
    symbol_demangle(&cache->scratch, name_str(symbol), SYMBOL_FULL, cache->notices);
    names.full = arena_copy(arena, buffer_str(&cache->scratch));
    cache->scratch.size = 0;
    gap_short_name(&cache->scratch, gap);
    names.brief = arena_copy(arena, buffer_str(&cache->scratch));
    VECTOR_PUSH(&cache->names, names);
    return names;
}

static void add_row(Table *table, const Gap *gap, FunctionNames names) {
    table_add_copy(table, str_from(gap->id));
    table_add_text(table, str_from(gap_kind_name(gap->kind)));
    table_add_text(table, gap->file->name);
    table_add_line(table, gap->line);
    table_add_line(table, gap->last_line);
    table_add_count(table, gap->line_count);
    table_add_optional_text(table, names.full);
    table_add_line(table, gap->guard.line);
    table_add_count_if(table, gap->guard.file != NULL, gap->guard.hits);
    table_add_real(table, gap->self_percent);
    table_add_optional_text(table, names.brief);
    table_add_optional_text(table, name_str(gap->function ? gap->function->symbol : NULL));
    table_add_optional_text(table, gap->guard.file ? gap->guard.file->name : STR(""));
    table_add_optional_text(table, gap->guard_text);
    table_add_bool(table, gap->shared);
    table_add_bool(table, gap->inferred);
}

Table gaps_table(const GapList *list, Notices *notices) {
    Table table = {.name = "gaps", .title = "Gaps"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    NameCache cache = {.notices = notices};
    VECTOR_EACH (const Gap, gap, &list->gaps)
        add_row(&table, gap, names_of(&cache, gap, &table.arena));

    cache.scratch.size = 0;
    gaps_overview(&cache.scratch, list);
    table_add_note(&table, "%s", buffer_text(&cache.scratch));
    const char *note = gaps_inference_note(list);
    if (note)
        table_add_note(&table, "%s", note);
    VECTOR_FREE(&cache.names);
    map_free(&cache.by_symbol);
    buffer_free(&cache.scratch);
    return table;
}
