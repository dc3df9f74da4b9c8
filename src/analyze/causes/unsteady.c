#include "analyze/causes/unsteady.h"

#include "analyze/cells.h"
#include "analyze/gaps/unsteady.h"
#include "analyze/gaps/words.h"

enum { MAX_CALLS_UP = 16, MAX_CALLERS = 256, MAX_ARMS_BACK = 64 };

/* The caller's line, or else the first arm of its statement, if the same runs hit it. */
static const UnsteadyPlace *place_of_call(const UnsteadyFile *file, uint32_t line, uint64_t runs) {
    size_t at = FIRST_FROM(UnsteadyPlace, &file->lines, line);
    if (at < file->lines.count && file->lines.items[at].line == line &&
        file->lines.items[at].runs == runs)
        return &file->lines.items[at];
    at = FIRST_FROM(UnsteadyPlace, &file->arms, line + 1);
    for (size_t i = at - LESSER(at, MAX_ARMS_BACK); i < at; i++) {
        const UnsteadyPlace *arm = &file->arms.items[i];
        if (arm->runs == runs &&
            line <= GREATER(arm->gap->guard.condition.lines.last, arm->gap->line))
            return arm;
    }
    return NULL;
}

/* A function that only some runs called hangs on whatever a call in just those runs hangs on. */
static Gap *head_of(const Project *project, const Coverage *sum, const UnsteadyFile *files,
                    const UnsteadyPlace *place) {
    for (int depth = 0; depth < MAX_CALLS_UP && place->gap->kind == GAP_FUNCTION; depth++) {
        const UnsteadyPlace *best = NULL;
        uint32_t unit = (uint32_t)(place->gap->function_file - sum->files.items);
        CHAIN_SOME (entry, &project->callers, map_pair(unit, place->gap->function->line),
                    MAX_CALLERS) {
            const Link *link = entry->item;
            const UnsteadyPlace *call =
                link->record ? place_of_call(&files[entry->unit], link->line, place->runs) : NULL;
            if (call && call->gap != place->gap &&
                (!best || (best->gap->guard.condition.text.size == 0 &&
                           call->gap->guard.condition.text.size > 0)))
                best = call;
        }
        if (!best)
            break;
        place = best;
    }
    return place->gap;
}

/* Gaps of different files may have one guard, as may those that a line of other runs splits. */
static int compare_heads(const UnsteadyLine *a, const UnsteadyLine *b) {
    GapPlace x = gap_place(a->head), y = gap_place(b->head);
    const Condition *p = &a->head->guard.condition, *q = &b->head->guard.condition;
    int order = ORDER_OF(x.file, y.file);
    order = order ? order
                  : ORDER_OF(map_pair(x.line, p->first_token), map_pair(y.line, q->first_token));
    order = order ? order
                  : ORDER_OF(map_pair(p->end_token, a->head->kind == GAP_FUNCTION),
                             map_pair(q->end_token, b->head->kind == GAP_FUNCTION));
    order = order ? order : str_compare(p->needs, q->needs);
    return order ? order : ORDER_OF(a->runs, b->runs);
}

static int compare_lines(const void *left, const void *right) {
    const UnsteadyLine *a = left, *b = right;
    int order = compare_heads(a, b);
    order = order ? order : ORDER_OF(a->file, b->file);
    return order ? order : ORDER_OF(a->line, b->line);
}

static int compare_groups(const void *left, const void *right) {
    const UnsteadyGroup *a = left, *b = right;
    return a->count != b->count ? ORDER_OF(b->count, a->count) : ORDER_OF(a->lines, b->lines);
}

static void find_lines(const Project *project, const GapSearch *sum, bool with_source,
                       Unsteady *unsteady) {
    UnsteadyFile *files = unsteady_guards(sum, &unsteady->arenas);
    for (size_t i = 0; i < sum->coverage->files.count; i++) {
        const FileCoverage *file = &sum->coverage->files.items[i];
        for (size_t k = 0; k < file->unsteady.count; k++) {
            const UnsteadyPlace *place = &files[i].lines.items[k];
            Gap *head = head_of(project, sum->coverage, files, place);
            if (!with_source)
                head->guard.condition = (Condition){0};
            VECTOR_PUSH(&unsteady->lines,
                        (UnsteadyLine){head, file, place->line,
                                       (uint32_t)file->unsteady.items[k].count, place->runs});
        }
    }
    for (size_t i = 0; i < sum->coverage->files.count; i++) {
        VECTOR_FREE(&files[i].lines);
        VECTOR_FREE(&files[i].arms);
    }
    free(files);
}

void unsteady_find(const GapSearch *sum, const Coverage *steady, bool with_source,
                   Unsteady *unsteady) {
    unsteady->runs = steady->run_count;
    GapSearch in_steady = *sum;
    in_steady.coverage = steady;
    Project project = {0};
    causes_find(&in_steady, &unsteady->gaps, &project);
    VECTOR_EACH (Gap, gap, &unsteady->gaps.found)
        for (uint32_t i = 0; i < gap->line_count && gap->file->unsteady.count > 0; i++)
            gap->unsteady |= line_find(&gap->file->unsteady, gap->lines[i]) != NULL;
    find_lines(&project, sum, with_source, unsteady);
    project_free(&project);
    VECTOR_SORT(&unsteady->lines, compare_lines);
    VECTOR_EACH (const UnsteadyLine, line, &unsteady->lines) {
        if (line == unsteady->lines.items || compare_heads(line, line - 1) != 0)
            VECTOR_PUSH(&unsteady->groups, (UnsteadyGroup){line->head, line, 0});
        VECTOR_LAST(&unsteady->groups).count++;
    }
    VECTOR_SORT(&unsteady->groups, compare_groups);
}

void unsteady_free(Unsteady *unsteady) {
    gap_list_free(&unsteady->gaps);
    arenas_free(&unsteady->arenas);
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
    buffer_format(out, " in only %u of %zu runs", group->lines->runs_hit, runs);
}

static void add_guard_cells(Table *table, const Gap *head) {
    GapPlace place = gap_place(head);
    table_add_text(table, place.file->name);
    table_add_line(table, place.line);
    table_add_optional_text(table, head->guard.condition.text);
    table_add_optional_text(table, head->guard.condition.needs);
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
