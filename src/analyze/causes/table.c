#include "analyze/causes/table.h"

#include "analyze/causes/words.h"
#include "analyze/cells.h"
#include "analyze/function_names.h"
#include "model/accepted.h"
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
    {.name = "cause"},
    {.name = "caller_file"},
    {.name = "caller_line"},
    {.name = "condition"},
    {.name = "needs"},
    {.name = "object_file"},
    {.name = "object_line"},
};

static const Column cause_columns[] = {
    {.name = "id"},
    {.name = "kind"},
    {.name = "file"},
    {.name = "line"},
    {.name = "function"},
    {.name = "guard_line"},
    {.name = "condition"},
    {.name = "needs"},
    {.name = "location", .title = "Where"},
    {.name = "short_name", .title = "Function", .optional = true},
    {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
    {.name = "functions", .title = "Functions", .style = COLUMN_COUNT},
    {.name = "sampled_percent",
     .title = "Samples",
     .style = COLUMN_PERCENT,
     .decimals = 1,
     .optional = true},
    {.name = "reason", .title = "Why"},
    {.name = "nearest_test", .title = "Nearest test", .optional = true},
    {.name = "defensive"},
    {.name = "author", .title = "Last changed by", .optional = true},
    {.name = "changed", .title = "On", .optional = true},
    {.name = "own_lines", .title = "Own lines", .style = COLUMN_COUNT},
    {.name = "group", .title = "Group", .optional = true},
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
    bool for_people;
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
    if (cache->for_people)
        function_add_name(&cache->scratch, gap->function_file, gap->function);
    else
        function_short_name(&cache->scratch, gap->function);
    names.brief = arena_copy(arena, buffer_str(&cache->scratch));
    VECTOR_PUSH(&cache->names, names);
    return names;
}

static void add_caller(Table *table, const Caller *caller, bool shown) {
    table_add_optional_text(table, shown ? caller->name : STR(""));
    table_add_line(table, shown ? caller->line : 0);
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
    table_add_count_if(table, gap->guard.hits > 0, gap->guard.hits);
    table_add_real(table, gap->node->self_percent);
    table_add_optional_text(table, names.brief);
    table_add_optional_text(table, name_str(gap->function ? gap->function->symbol : NULL));
    table_add_optional_text(table, gap->guard.file ? gap->guard.file->name : STR(""));
    table_add_optional_text(table, gap->guard.statement);
    table_add_bool(table, gap->guard.shared);
    table_add_bool(table, gap->guard.inferred);
    table_add_copy(table, str_from(gap->node->head->id));
    const Caller *caller = gap->node->caller;
    bool makes_object = caller && caller->naming == NAMING_CONSTRUCTS;
    add_caller(table, caller, caller && caller->naming != NAMING_PERHAPS && !makes_object);
    table_add_optional_text(table, gap->guard.condition.text);
    table_add_optional_text(table, gap->guard.condition.needs);
    add_caller(table, caller, makes_object);
    table_end_row(table);
}

static void add_words(Table *table, Buffer *text) {
    table_add_copy(table, buffer_str(text));
    text->size = 0;
}

static void add_cause_row(Table *table, const Cause *cause, FunctionNames names, Buffer *text) {
    const Gap *head = cause->head;
    table_add_copy(table, str_from(head->id));
    table_add_text(table, str_from(cause_kind_name(cause)));
    table_add_text(table, head->file->name);
    table_add_line(table, head->line);
    table_add_optional_text(table, names.full);
    table_add_line(table, head->guard.line);
    table_add_optional_text(table, head->guard.condition.text);
    table_add_optional_text(table, head->guard.condition.needs);
    text->size = 0;
    cause_location(text, cause);
    add_words(table, text);
    table_add_optional_text(table, names.brief);
    table_add_count(table, cause->lines);
    table_add_count(table, cause->functions);
    table_add_real(table, cause->sampled_percent);
    cause_reason(text, cause);
    add_words(table, text);
    table_add_name(table, cause->nearest_test);
    table_add_bool(table, cause_is_defensive(cause));
    table_add_name(table, cause->author);
    table_add_optional_text(table, cause->changed);
    table_add_count(table, cause->own_lines);
    table_add_optional_text(table, str_from(cause->group ? cause->group->head->id : NULL));
    table_end_row(table);
}

static void name_cache_free(NameCache *cache) {
    VECTOR_FREE(&cache->names);
    map_free(&cache->by_symbol);
    buffer_free(&cache->scratch);
}

Table gaps_table(const GapList *list, bool for_people, Notices *notices) {
    Table table = {.name = "gaps", .title = "Gaps"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    NameCache cache = {.notices = notices, .for_people = for_people};
    for (size_t i = 0; i < list->gaps.count; i++)
        add_row(&table, list->gaps.items[i], names_of(&cache, list->gaps.items[i], &table.arena));
    cache.scratch.size = 0;
    gaps_overview(&cache.scratch, list);
    gaps_left_out(&cache.scratch, list);
    table_add_note(&table, "%s", buffer_text(&cache.scratch));
    const char *note = gaps_inference_note(list);
    if (note)
        table_add_note(&table, "%s", note);
    name_cache_free(&cache);
    return table;
}

static Table table_of_causes(const Cause *causes, size_t count, bool for_people, Notices *notices) {
    Table table = {.name = "causes", .title = "Causes"};
    table_add_columns(&table, cause_columns, COUNT_OF(cause_columns));
    NameCache cache = {.notices = notices, .for_people = for_people};
    for (size_t i = 0; i < count; i++)
        add_cause_row(&table, &causes[i], names_of(&cache, causes[i].head, &table.arena),
                      &cache.scratch);
    name_cache_free(&cache);
    return table;
}

Table causes_table(const GapList *list, bool for_people, Notices *notices) {
    return table_of_causes(list->causes.items, list->causes.count, for_people, notices);
}

Table one_cause_table(const Cause *cause) {
    return table_of_causes(cause, cause != NULL, false, NULL);
}

Table accepted_table(const GapList *list) {
    static const Column accepted_columns[] = {
        {.name = "file", .title = "File"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
        {.name = "function", .title = "Function", .optional = true},
        {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
        {.name = "why", .title = "Why it never ran"},
        {.name = "reason", .title = "Accepted because"},
        {.name = "entry", .title = "Entry"},
    };
    Table table = {.name = "accepted"};
    table_add_columns(&table, accepted_columns, COUNT_OF(accepted_columns));
    NameCache cache = {.for_people = true};
    Buffer why = {0};
    VECTOR_EACH (const Gap, gap, &list->found) {
        if (!gap->node->accepted_by || gap_is_minor(gap))
            continue;
        table_add_text(&table, gap->file->name);
        table_add_line(&table, gap->line);
        table_add_optional_text(&table, names_of(&cache, gap, &table.arena).brief);
        table_add_count(&table, gap->line_count);
        buffer_add(&why, gap->guard.condition.text);
        gap_reason_after_condition(&why, gap);
        if (gap->guard.condition.text.size == 0 && gap->guard.statement.size > 0) {
            buffer_add_text(&why, ": ");
            buffer_add(&why, gap->guard.statement);
        }
        add_words(&table, &why);
        table_add_optional_text(&table, gap->node->accepted_by->reason);
        table_add_text(&table, str_from(gap->node->accepted_by->id));
        table_end_row(&table);
    }
    buffer_free(&why);
    name_cache_free(&cache);
    return table;
}
