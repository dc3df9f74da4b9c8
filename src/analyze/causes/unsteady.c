#include "analyze/causes/unsteady.h"

#include "analyze/gaps/words.h"

static int compare_lines(const void *left, const void *right) {
    const UnsteadyLine *a = left, *b = right;
    if (a->head != b->head)
        return ORDER_OF(a->head, b->head);
    return a->file != b->file ? ORDER_OF(a->file, b->file) : ORDER_OF(a->line, b->line);
}

static int compare_groups(const void *left, const void *right) {
    const UnsteadyGroup *a = left, *b = right;
    return a->count != b->count ? ORDER_OF(b->count, a->count) : ORDER_OF(a->head, b->head);
}

void unsteady_find(const GapSearch *search, Unsteady *unsteady) {
    unsteady->runs = search->coverage->run_count;
    causes_find(search, &unsteady->gaps);
    VECTOR_EACH (Gap, gap, &unsteady->gaps.found)
        for (uint32_t i = 0; i < gap->line_count && gap->file->unsteady.count > 0; i++) {
            const LineCount *line = line_find(&gap->file->unsteady, gap->lines[i]);
            gap->unsteady |= line != NULL;
            if (line)
                VECTOR_PUSH(&unsteady->lines, (UnsteadyLine){gap->node->head, gap->file, line->line,
                                                             (uint32_t)line->count});
        }
    VECTOR_SORT(&unsteady->lines, compare_lines);
    VECTOR_EACH (const UnsteadyLine, line, &unsteady->lines) {
        if (line == unsteady->lines.items || line->head != line[-1].head)
            VECTOR_PUSH(&unsteady->groups, (UnsteadyGroup){line->head, line, 0, 0});
        UnsteadyGroup *group = &VECTOR_LAST(&unsteady->groups);
        group->count++;
        group->runs_hit = GREATER(group->runs_hit, line->runs_hit);
    }
    VECTOR_SORT(&unsteady->groups, compare_groups);
}

void unsteady_free(Unsteady *unsteady) {
    gap_list_free(&unsteady->gaps);
    VECTOR_FREE(&unsteady->lines);
    VECTOR_FREE(&unsteady->groups);
}

void unsteady_verdict(Buffer *out, const UnsteadyGroup *group, size_t runs) {
    const Gap *head = group->head;
    if (head->guard.condition.text.size == 0)
        buffer_add_text(out, head->kind == GAP_FUNCTION ? "the function was called"
                             : head->kind == GAP_CALL   ? "the call returned"
                                                        : "the code after it ran");
    else
        condition_verdict(out, &head->guard.condition, true);
    buffer_format(out, " in only %u of %zu runs", group->runs_hit, runs);
}

static void add_guard_cells(Table *table, const Gap *head) {
    GapPlace place = gap_place(head);
    table_add_text(table, place.file->name);
    table_add_line(table, place.line);
    const Str texts[] = {head->guard.condition.text, head->guard.condition.needs};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (head->guard.condition.text.size > 0)
            table_add_text(table, texts[i]);
        else
            table_add_null(table);
}

Table unsteady_table(const Unsteady *unsteady) {
    static const Column columns[] = {
        {.name = "file"},       {.name = "line"},       {.name = "runs_hit"},  {.name = "runs"},
        {.name = "guard_file"}, {.name = "guard_line"}, {.name = "condition"}, {.name = "needs"}};
    Table table = {.name = "unsteady"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const UnsteadyGroup, group, &unsteady->groups)
        for (const UnsteadyLine *line = group->lines; line < group->lines + group->count; line++) {
            table_add_text(&table, line->file->name);
            table_add_line(&table, line->line);
            table_add_count(&table, line->runs_hit);
            table_add_count(&table, unsteady->runs);
            add_guard_cells(&table, group->head);
            table_end_row(&table);
        }
    return table;
}

/* "pool.cpp:33-35, 60" */
static void add_places(Buffer *out, const UnsteadyGroup *group) {
    enum { MAX_STRETCHES = 4, WIDEST_HOLE = 3 };
    const UnsteadyLine *line = group->lines, *end = line + group->count;
    for (int shown = 0; line < end && shown < MAX_STRETCHES; shown++) {
        const UnsteadyLine *first = line++;
        while (line < end && line->file == first->file && line->line - line[-1].line <= WIDEST_HOLE)
            line++;
        buffer_add_text(out, shown > 0 ? ", " : "");
        if (shown == 0 || first[-1].file != first->file)
            buffer_format(out, "%.*s:", STR_SHOWN(first->file->name));
        buffer_add_u64(out, first->line);
        if (line - first > 1)
            buffer_format(out, "-%u", line[-1].line);
    }
    buffer_add_text(out, line < end ? ", ..." : "");
}

Table unsteady_causes_table(const Unsteady *unsteady) {
    static const Column columns[] = {{.name = "file", .title = "File"},
                                     {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
                                     {.name = "condition"},
                                     {.name = "needs"},
                                     {.name = "reason", .title = "Decides"},
                                     {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
                                     {.name = "places", .title = "Where"}};
    Table table = {.name = "unsteady_causes", .title = "Unsteady lines"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Buffer text = {0};
    VECTOR_EACH (const UnsteadyGroup, group, &unsteady->groups) {
        add_guard_cells(&table, group->head);
        text.size = 0;
        if (group->head->guard.condition.text.size > 0)
            buffer_format(&text, "`%.*s`", STR_SHOWN(group->head->guard.condition.text));
        unsteady_verdict(&text, group, unsteady->runs);
        table_add_copy(&table, buffer_str(&text));
        table_add_count(&table, group->count);
        text.size = 0;
        add_places(&text, group);
        table_add_copy(&table, buffer_str(&text));
        table_end_row(&table);
    }
    buffer_free(&text);
    table_add_note(&table, "Lines that only some of the %zu runs hit: %zu.", unsteady->runs,
                   unsteady->lines.count);
    return table;
}
