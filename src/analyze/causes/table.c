#include "analyze/causes/table.h"

#include "analyze/causes/words.h"
#include "analyze/cells.h"
#include "analyze/function_names.h"
#include "model/short_name.h"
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

/* A table that is being filled. */
typedef struct {
    Table table;
    Buffer text; /* of the next cell */
    bool for_people;
    Notices *notices;
} Rows;

static void add_words(Rows *rows) {
    table_add_optional_text(&rows->table, arena_copy(&rows->table.arena, buffer_str(&rows->text)));
    rows->text.size = 0;
}

static void add_full_name(Rows *rows, const Gap *gap) {
    if (gap->function)
        symbol_demangle(&rows->text, name_str(gap->function->symbol), SYMBOL_FULL, rows->notices);
    add_words(rows);
}

static void add_short_name(Rows *rows, const Gap *gap) {
    if (rows->for_people)
        function_add_name(&rows->text, gap->function_file, gap->function);
    else
        function_short_name(&rows->text, gap->function);
    add_words(rows);
}

static void add_caller(Table *table, const Caller *caller, bool shown) {
    table_add_optional_text(table, shown ? caller->name : STR(""));
    table_add_line(table, shown ? caller->line : 0);
}

static void add_gap_row(Rows *rows, const Gap *gap) {
    Table *table = &rows->table;
    table_add_copy(table, str_from(gap->id));
    table_add_text(table, str_from(gap_kind_name(gap->kind)));
    table_add_text(table, gap->file->name);
    table_add_line(table, gap->line);
    table_add_line(table, gap->last_line);
    table_add_count(table, gap->line_count);
    add_full_name(rows, gap);
    table_add_line(table, gap->guard.line);
    table_add_count_if(table, gap->guard.hits > 0, gap->guard.hits);
    table_add_real(table, gap->node->self_percent);
    add_short_name(rows, gap);
    table_add_name(table, gap->function ? gap->function->symbol : NULL);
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

static void add_cause_row(Rows *rows, const Cause *cause) {
    Table *table = &rows->table;
    const Gap *head = cause->head;
    table_add_copy(table, str_from(head->id));
    table_add_text(table, str_from(cause_kind_name(cause)));
    table_add_text(table, head->file->name);
    table_add_line(table, head->line);
    add_full_name(rows, head);
    table_add_line(table, head->guard.line);
    table_add_optional_text(table, head->guard.condition.text);
    table_add_optional_text(table, head->guard.condition.needs);
    cause_location(&rows->text, cause);
    add_words(rows);
    add_short_name(rows, head);
    table_add_count(table, cause->lines);
    table_add_count(table, cause->functions);
    table_add_real(table, cause->sampled_percent);
    cause_reason(&rows->text, cause);
    add_words(rows);
    table_add_name(table, cause->nearest_test);
    table_add_bool(table, cause_is_defensive(cause));
    table_add_name(table, cause->author);
    table_add_optional_text(table, cause->changed);
    table_add_count(table, cause->own_lines);
    table_add_optional_text(table, str_from(cause->group ? cause->group->head->id : NULL));
    table_end_row(table);
}

Table gaps_table(const GapList *list, bool for_people, Notices *notices) {
    Rows rows = {{"gaps", .title = "Gaps"}, .for_people = for_people, .notices = notices};
    table_add_columns(&rows.table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < list->gaps.count; i++)
        add_gap_row(&rows, list->gaps.items[i]);
    buffer_free(&rows.text);
    return rows.table;
}

Table causes_table(const Cause *causes, size_t count, bool for_people) {
    Rows rows = {{"causes", .title = "Causes"}, .for_people = for_people};
    table_add_columns(&rows.table, cause_columns, COUNT_OF(cause_columns));
    for (size_t i = 0; i < count; i++)
        add_cause_row(&rows, &causes[i]);
    buffer_free(&rows.text);
    return rows.table;
}
