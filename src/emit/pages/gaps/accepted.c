/* The page of accepted gaps. */
#include "model/accepted.h"
#include "analyze/causes/words.h"
#include "analyze/cells.h"
#include "analyze/function_names.h"
#include "emit/pages/gaps/builder.h"

/* The accepted gaps that are not minor, with their reasons. */
static Table accepted_table(const GapList *list) {
    static const Column columns[] = {
        {.name = "file", .title = "File"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
        {.name = "function", .title = "Function", .optional = true},
        {.name = "lines", .title = "Lines", .style = COLUMN_COUNT},
        {.name = "why", .title = "Why it never ran"},
        {.name = "reason", .title = "Accepted because"},
        {.name = "entry", .title = "Entry"},
    };
    Table table = {.name = "accepted"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Buffer text = {0};
    VECTOR_EACH (const Gap, gap, &list->found) {
        if (!gap->node->accepted_by || gap_is_minor(gap))
            continue;
        table_add_text(&table, gap->file->name);
        table_add_line(&table, gap->line);
        function_add_name(&text, gap->function_file, gap->function);
        table_add_optional_text(&table, arena_copy(&table.arena, buffer_str(&text)));
        text.size = 0;
        table_add_count(&table, gap->line_count);
        buffer_add(&text, gap->guard.condition.text);
        gap_reason_after_condition(&text, gap);
        if (gap->guard.condition.text.size == 0 && gap->guard.statement.size > 0) {
            buffer_add_text(&text, ": ");
            buffer_add(&text, gap->guard.statement);
        }
        table_add_copy(&table, buffer_str(&text));
        text.size = 0;
        table_add_optional_text(&table, gap->node->accepted_by->reason);
        table_add_text(&table, str_from(gap->node->accepted_by->id));
        table_end_row(&table);
    }
    buffer_free(&text);
    return table;
}

bool add_accepted_page(Site *site, const GapList *list) {
    Table table = accepted_table(list);
    bool any = table_row_count(&table) > 0;
    if (any) {
        SitePage page = {ACCEPTED_PAGE, "accepted.html", "Accepted gaps", .parent = "gaps.html"};
        value_set(site_add_page(site, page), "table",
                  site_table(site, &table, (SiteTableStyle){.max_rows = 5000}));
    }
    table_free(&table);
    return any;
}
