#include "analyze/gaps/table.h"

#include <math.h>

#include "analyze/gaps/text.h"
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

static void add_text_or_null(Table *table, Str text) {
    if (text.size > 0)
        table_add_text(table, text);
    else
        table_add_null(table);
}

static void add_row(Table *table, const Gap *gap, FunctionNames names) {
    table_add_copy(table, str_from(gap->id));
    table_add_text(table, str_from(gap_kind_name(gap->kind)));
    table_add_text(table, gap->file->name);
    table_add_line(table, gap->line);
    table_add_line(table, gap->last_line);
    table_add_count(table, gap->line_count);
    add_text_or_null(table, names.full);
    table_add_line(table, gap->guard.line);
    if (gap->guard.file)
        table_add_count(table, gap->guard.hits);
    else
        table_add_null(table);
    table_add_real(table, gap->self_percent);
    add_text_or_null(table, names.brief);
    add_text_or_null(table, name_str(gap->function ? gap->function->symbol : NULL));
    add_text_or_null(table, gap->guard.file ? gap->guard.file->name : STR(""));
    add_text_or_null(table, gap->guard_text);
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

void gap_short_name(Buffer *out, const Gap *gap) {
    if (gap->function)
        text_short_name(out, name_str(gap->function->symbol));
}

void gap_location(Buffer *out, const Gap *gap) {
    buffer_add(out, gap->file->name);
    buffer_add_byte(out, ':');
    buffer_add_u64(out, gap->line);
    if (gap->last_line != gap->line) {
        buffer_add_byte(out, '-');
        buffer_add_u64(out, gap->last_line);
    }
}

static void add_counted(Buffer *out, uint64_t count, const char *one, const char *many) {
    buffer_add_grouped(out, count);
    buffer_add_text(out, count == 1 ? one : many);
}

void gap_extent(Buffer *out, const Gap *gap) {
    if (gap->line_count > 0)
        add_counted(out, gap->line_count, " line never ran", " lines never ran");
    else
        buffer_add_text(out, "no line is hidden");
}

/* A reason reads: before, the guard's line, verb, how often, after. */
typedef struct {
    const char *unguarded, *before, *verb, *after;
} Wording;

static const Wording wordings[GAP_KIND_COUNT] = {
    [GAP_FUNCTION] = {"the function was never called", NULL, NULL, NULL},
    [GAP_BRANCH] = {"no branch record says why", "the test on ", " was evaluated ",
                    " and never went that way"},
    [GAP_CALL] = {"a call never returned", "the call on ", " was made ", " and never returned"},
    [GAP_CATCH] = {"no exception reached the handler", "no exception reached the handler from ",
                   ", which ran ", ""},
    [GAP_ARM] = {NULL, "the test on ", " ran ", " and has an arm that was never taken"},
    [GAP_UNWIND] = {"no exception needed the clean-up", "no exception needed the clean-up after ",
                    ", which ran ", ""},
};

void gap_reason(Buffer *out, const Gap *gap) {
    const Wording *wording = &wordings[gap->kind];
    if (!gap->guard.file) {
        buffer_add_text(out, wording->unguarded);
        return;
    }
    buffer_add_text(out, wording->before);
    buffer_add_text(out, "line ");
    buffer_add_u64(out, gap->guard.line);
    if (gap->guard.file != gap->file) {
        buffer_add_text(out, " of ");
        buffer_add(out, gap->guard.file->name);
    }
    buffer_add_text(out, wording->verb);
    if (gap->guard.hits == 1)
        buffer_add_text(out, "once");
    else
        add_counted(out, gap->guard.hits, "", " times");
    buffer_add_text(out, wording->after);
    if (gap->one_instance && gap->kind == GAP_BRANCH)
        buffer_add_text(out, " in this instance");
    if (gap->shared && gap->kind == GAP_BRANCH)
        buffer_add_text(out, ", nor did the others that lead there");
    if (gap->inferred && gap->kind != GAP_ARM)
        buffer_add_text(out, " (inferred)");
}

void gap_message(Buffer *out, const Gap *gap) {
    gap_extent(out, gap);
    if (gap->function) {
        buffer_add_text(out, " in ");
        gap_short_name(out, gap);
    }
    buffer_add_text(out, ": ");
    gap_reason(out, gap);
    if (gap->guard_text.size > 0) {
        buffer_add_text(out, ": `");
        buffer_add(out, gap->guard_text);
        buffer_add_byte(out, '`');
    }
    if (gap->self_percent > 0) {
        buffer_add_text(out, "; the function has ");
        buffer_add_percent(out, gap->self_percent, 1);
        buffer_add_text(out, "% of the samples");
    }
}

void gaps_overview(Buffer *out, const GapList *list) {
    uint64_t lines = 0;
    VECTOR_EACH (const Gap, gap, &list->gaps)
        lines += gap->line_count;
    if (list->gaps.count == 0) {
        buffer_add_text(out, "No gaps.");
    } else {
        add_counted(out, list->gaps.count, " gap hides ", " gaps hide ");
        add_counted(out, lines, " line.", " lines.");
    }
    if (list->accepted_count > 0) {
        buffer_add_byte(out, ' ');
        add_counted(out, list->accepted_count, " accepted gap is left out.",
                    " accepted gaps are left out.");
    }
}

const char *gaps_inference_note(const GapList *list) {
    VECTOR_EACH (const Gap, gap, &list->gaps)
        if (gap->inferred)
            return "Where there is no flow graph, guards are inferred from the nearest branch "
                   "record. For C and C++, add the folder of .gcno files to get exact ones.";
    return NULL;
}
