#include "analyze/explain/table.h"

#include "analyze/causes/table.h"
#include "analyze/causes/words.h"
#include "analyze/cells.h"
#include "model/symbol_parts.h"

static void add_times(Buffer *out, uint64_t count) {
    if (count == 1)
        buffer_add_text(out, "ran once");
    else {
        buffer_add_text(out, "ran ");
        buffer_add_counted(out, count, " times", " times");
    }
}

void explanation_headline(Buffer *out, const Explanation *explanation) {
    const SourceRow *place = &explanation->place;
    const Cause *cause = explanation->cause;
    words_add_place(out, place->file, place->line);
    if (!cause) {
        buffer_add_byte(out, ' ');
        add_times(out, place->count->count);
        return;
    }
    buffer_add_text(out, place->gap->kind == GAP_ARM ? " has an arm that was never taken"
                                                     : " never ran");
    if (explanation->chain.count > 0) {
        const CallRow *last = &VECTOR_LAST(&explanation->chain);
        buffer_add_text(out, ": ");
        buffer_add(out, row_function(&last->site));
        buffer_add_text(out, last->naming == NAMING_CALL     ? " calls it, from behind "
                             : last->naming == NAMING_PASSED ? " passes it on, from behind "
                                                             : " makes its object, from behind ");
        cause_location(out, cause);
    } else if (cause->head->guard.file && place->gap->kind != GAP_ARM) {
        buffer_add_text(out, ": it is behind ");
        cause_location(out, cause);
    }
}

const char *origin_verb(OriginKind kind) {
    static const char *const verbs[] = {
        [ORIGIN_SET] = " is set at",
        [ORIGIN_PASSED] = " is passed from",
        [ORIGIN_DEFAULT] = " has a default, for callers that leave it out, at",
        [ORIGIN_PUBLIC] = " is declared at",
        [ORIGIN_PROTECTED] = " is protected, and declared at",
        [ORIGIN_PRIVATE] = " is private, and declared at",
        [ORIGIN_RETURNED] = " returns at",
        [ORIGIN_DEFINED] = " is defined at",
        [ORIGIN_LIBRARY] = " is a system or library call, at",
        [ORIGIN_FAILURE] = " is a system or library call, and must be made to fail at",
    };
    return verbs[kind];
}

Str origin_name(const ValueOrigin *origin) {
    return origin->display_name.size > 0 ? origin->display_name : origin->name;
}

Str row_function(const SourceRow *row) {
    if (row->display_name.size > 0)
        return row->display_name;
    Str name = row->function, scopes = str_take(name, name.size - symbol_without_scopes(name).size);
    if (!str_strip_suffix(&scopes, STR("::")))
        return name;
    Str class = symbol_without_scopes(scopes);
    return str_drop(name, str_starts_with(class, STR("(anonymous")) ? scopes.size + 2
                                                                    : scopes.size - class.size);
}

void row_add_count(Buffer *out, const SourceRow *row) {
    buffer_add_text(out, row->crowded ? "its line " : "");
    if (row->count && row->count->count > 0)
        add_times(out, row->count->count);
    else if (row->count)
        buffer_add_text(out, "never ran");
}

void row_add_state(Buffer *out, const SourceRow *row, const Cause *explained) {
    row_add_count(out, row);
    const Gap *head = row->gap ? row->gap->node->head : NULL;
    if (!head || (explained && head == explained->head) || head->guard.condition.text.size == 0)
        return;
    buffer_format(out, ": `%.*s`", STR_SHOWN(head->guard.condition.text));
    condition_verdict(out, &head->guard.condition, false);
}

#define FILE_AND_LINE                                                                              \
    {.name = "file", .title = "File"}, {                                                           \
        .name = "line", .title = "Line", .style = COLUMN_NUMBER                                    \
    }
#define HITS                                                                                       \
    { .name = "hits", .title = "Ran", .style = COLUMN_COUNT }

static Table start_table(const char *name, const char *title, const Column *columns, size_t count) {
    Table table = {.name = name, .title = title};
    table_add_columns(&table, columns, count);
    return table;
}

static void add_place(Table *table, const SourceRow *row) {
    table_add_optional_text(table, row->file);
    table_add_line(table, row->line);
}

static void add_hits(Table *table, const SourceRow *row) {
    table_add_count_if(table, row->count && !row->crowded, row->count ? row->count->count : 0);
}

static Table place_table(const Explanation *explanation) {
    static const Column columns[] = {
        FILE_AND_LINE, {.name = "function"}, HITS, {.name = "ran"}, {.name = "summary"}};
    Table table = start_table("place", NULL, columns, COUNT_OF(columns));
    Buffer summary = {0};
    explanation_headline(&summary, explanation);
    add_place(&table, &explanation->place);
    table_add_optional_text(&table, explanation->place.function);
    add_hits(&table, &explanation->place);
    table_add_bool(&table, explanation->cause == NULL);
    table_add_copy(&table, buffer_str(&summary));
    table_end_row(&table);
    buffer_free(&summary);
    return table;
}

static Table calls_table(const char *name, const char *title, const CallRows *calls) {
    static const Column columns[] = {FILE_AND_LINE,
                                     {.name = "function", .title = "In"},
                                     {.name = "callee", .title = "Leads to"},
                                     {.name = "how", .title = "How", .optional = true},
                                     {.name = "text", .title = "Source"},
                                     HITS};
    Table table = start_table(name, title, columns, COUNT_OF(columns));
    VECTOR_EACH (const CallRow, call, calls) {
        add_place(&table, &call->site);
        table_add_optional_text(&table, call->site.function);
        table_add_optional_text(&table, call->callee);
        table_add_optional_text(&table, str_from(naming_label(call->naming)));
        table_add_optional_text(&table, call->site.text);
        add_hits(&table, &call->site);
        table_end_row(&table);
    }
    return table;
}

static Table assignments_table(const Explanation *explanation) {
    static const char *const kinds[] = {[ORIGIN_SET] = "set",
                                        [ORIGIN_PASSED] = "passed",
                                        [ORIGIN_DEFAULT] = "default",
                                        [ORIGIN_PUBLIC] = "declared",
                                        [ORIGIN_PROTECTED] = "declared protected",
                                        [ORIGIN_PRIVATE] = "declared private",
                                        [ORIGIN_RETURNED] = "returned",
                                        [ORIGIN_DEFINED] = "defined",
                                        [ORIGIN_LIBRARY] = "library call",
                                        [ORIGIN_FAILURE] = "library call that must fail"};
    static const Column columns[] = {{.name = "name", .title = "Name"},
                                     FILE_AND_LINE,
                                     {.name = "text", .title = "Source"},
                                     HITS,
                                     {.name = "how", .title = "How"},
                                     {.name = "function", .title = "In", .optional = true},
                                     {.name = "cause", .title = "Its cause", .optional = true}};
    Table table =
        start_table("assignments", "Where the values come from", columns, COUNT_OF(columns));
    VECTOR_EACH (const ValueOrigin, origin, &explanation->origins) {
        VECTOR_EACH (const SourceRow, row, &origin->rows) {
            table_add_text(&table, origin->name);
            add_place(&table, row);
            table_add_optional_text(&table, row->text);
            add_hits(&table, row);
            table_add_text(&table, str_from(kinds[origin->kind]));
            table_add_optional_text(&table, row->function);
            table_add_optional_text(&table, str_from(row->gap ? row->gap->node->head->id : NULL));
            table_end_row(&table);
        }
    }
    return table;
}

static Table tests_table(const Explanation *explanation) {
    static const Column columns[] = {{.name = "name", .title = "Test"},
                                     FILE_AND_LINE,
                                     {.name = "command", .title = "Command", .optional = true}};
    Table table = start_table("tests", explanation->cause ? "Nearest test" : "Tests that ran it",
                              columns, COUNT_OF(columns));
    VECTOR_EACH (const TestRow, test, &explanation->tests) {
        table_add_name(&table, test->name);
        add_place(&table, &test->source);
        table_add_optional_text(&table, test->command);
        table_end_row(&table);
    }
    return table;
}

static Table stack_table(const Explanation *explanation) {
    static const Column columns[] = {{.name = "function", .title = "Function"}, FILE_AND_LINE};
    Table table = start_table("stack", "The stack at the guard", columns, COUNT_OF(columns));
    VECTOR_EACH (const SourceRow, frame, &explanation->stack) {
        table_add_optional_text(&table, frame->function);
        add_place(&table, frame);
        table_end_row(&table);
    }
    return table;
}

static Table values_table(const Explanation *explanation) {
    static const Column columns[] = {{.name = "expression", .title = "Expression"},
                                     {.name = "value", .title = "Value"},
                                     {.name = "times", .title = "Times", .style = COLUMN_COUNT}};
    Table table = start_table("values", "Values at the guard", columns, COUNT_OF(columns));
    VECTOR_EACH (const ValueRow, value, &explanation->values) {
        table_add_text(&table, value->expression);
        table_add_text(&table, value->value);
        table_add_count(&table, value->times);
        table_end_row(&table);
    }
    return table;
}

static Table guarded_table(const Explanation *explanation) {
    static const Column columns[] = {
        {.name = "id", .title = "Cause"}, FILE_AND_LINE, {.name = "reason", .title = "Why"}};
    Table table =
        start_table("guarded", "Code behind it that never ran", columns, COUNT_OF(columns));
    Buffer reason = {0};
    for (size_t i = 0; i < explanation->guarded.count; i++) {
        const Gap *head = explanation->guarded.items[i];
        reason.size = 0;
        gap_reason(&reason, head);
        table_add_text(&table, str_from(head->id));
        add_place(&table, &(SourceRow){.file = head->file->name, .line = head->line});
        table_add_copy(&table, buffer_str(&reason));
        table_end_row(&table);
    }
    buffer_free(&reason);
    return table;
}

/* A row for each stretch of lines, as a row for each line would triple the size. */
static void add_stretches(Table *table, const char *of, const SourceRows *rows) {
    Buffer text = {0};
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        const SourceRow *start = &rows->items[first];
        for (text.size = 0; end < rows->count && rows->items[end].path == start->path &&
                            rows->items[end].line - start->line == end - first;
             end++) {
            buffer_add(&text, rows->items[end].text);
            buffer_add_byte(&text, '\n');
        }
        table_add_text(table, str_from(of));
        add_place(table, start);
        table_add_line(table, rows->items[end - 1].line);
        table_add_copy(table, buffer_str(&text));
        table_end_row(table);
    }
    buffer_free(&text);
}

static Table excerpts_table(const Explanation *explanation) {
    static const Column columns[] = {
        {.name = "of"}, FILE_AND_LINE, {.name = "last_line"}, {.name = "text"}};
    Table table = start_table("excerpts", NULL, columns, COUNT_OF(columns));
    add_stretches(&table, "cause", &explanation->excerpt);
    add_stretches(&table, "test", &explanation->test_excerpt);
    return table;
}

static Table notes_table(const Explanation *explanation) {
    static const Column columns[] = {{.name = "text", .title = "Note"}};
    Table table = start_table("notes", "Notes", columns, COUNT_OF(columns));
    VECTOR_EACH (const char *const, note, &explanation->notes) {
        table_add_text(&table, str_from(*note));
        table_end_row(&table);
    }
    VECTOR_EACH (const ValueOrigin, origin, &explanation->origins)
        if (origin->left_out > 0) {
            table_add_text(&table,
                           arena_format(&table.arena,
                                        "%zu more rows for %.*s are left out; --top 0 gives all",
                                        origin->left_out, STR_SHOWN(origin->name)));
            table_end_row(&table);
        }
    return table;
}

void explanation_tables(const Explanation *explanation, Table tables[EXPLANATION_TABLES]) {
    const Table all[EXPLANATION_TABLES] = {
        causes_table(explanation->cause, explanation->cause != NULL, false),
        place_table(explanation),
        calls_table("chain", "From the cause to the place", &explanation->chain),
        assignments_table(explanation),
        calls_table("callers", "Where the function is named", &explanation->callers),
        tests_table(explanation),
        calls_table("route", "Calls that ran and can lead to the guard", &explanation->route),
        stack_table(explanation),
        values_table(explanation),
        guarded_table(explanation),
        excerpts_table(explanation),
        notes_table(explanation),
    };
    memcpy(tables, all, sizeof all);
}
