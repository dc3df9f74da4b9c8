#include "analyze/cells.h"
#include "analyze/per_test/per_test.h"

/* People see only the rates, and not in colour: every row has the same totals, and one test is not
 * meant to cover much. */
static void add_metric_columns(Table *table, Metric metric, Metric last) {
    static const char *const titles[METRIC_COUNT] = {"Lines", "Functions", "Branches", "Conditions",
                                                     "Regions"};
    size_t first = table->columns.count;
    totals_add_columns(table, metric, last);
    for (size_t i = first; i < table->columns.count; i++) {
        Column *column = &table->columns.items[i];
        bool is_rate = column->style == COLUMN_RATE;
        column->title = is_rate && (size_t)metric < COUNT_OF(titles) ? titles[metric++] : NULL;
        column->style = is_rate ? COLUMN_PERCENT : column->style;
    }
}

Table tests_table(const TestResults *results) {
    static const Column name = {.name = "name", .title = "Test", .style = COLUMN_TEXT};
    static const Column rest[] = {
        {.name = "unique_lines", .title = "Own lines", .style = COLUMN_COUNT},
        {.name = "unique_points", .style = COLUMN_COUNT},
        {.name = "redundant", .title = "Adds nothing", .style = COLUMN_TEXT},
        {.name = "in_subset", .style = COLUMN_TEXT},
        {.name = "subset_rank", .title = "Subset", .style = COLUMN_NUMBER},
    };
    Table table = {.name = "tests", .title = "Tests"};
    table_add_columns(&table, &name, 1);
    add_metric_columns(&table, METRIC_LINES, METRIC_CONDITIONS);
    table_add_columns(&table, rest, COUNT_OF(rest));
    add_metric_columns(&table, METRIC_REGIONS, METRIC_REGIONS);
    VECTOR_EACH (const TestResult, test, &results->tests) {
        table_add_text(&table, name_str(test->name));
        totals_add_cells(&table, &test->totals, METRIC_LINES, METRIC_CONDITIONS);
        table_add_count(&table, test->unique_lines);
        table_add_count(&table, test->unique_points);
        table_add_bool(&table, test->unique_points == 0 && !test->lost_counts);
        table_add_bool(&table, test->subset_rank > 0);
        table_add_count_if(&table, test->subset_rank > 0, test->subset_rank);
        totals_add_cells(&table, &test->totals, METRIC_REGIONS, METRIC_REGIONS);
        table_end_row(&table);
    }
    table_add_note(&table,
                   "A subset of %zu of %zu keeps all coverage; it is numbered, most useful first.",
                   results->subset_size, results->tests.count);
    return table;
}

Table tests_unique_table(const TestResults *results) {
    static const Column columns[] = {
        {.name = "test", .title = "Test", .style = COLUMN_TEXT},
        {.name = "file", .title = "File", .style = COLUMN_TEXT},
        {.name = "line", .title = "From", .style = COLUMN_NUMBER},
        {.name = "last_line", .title = "To", .style = COLUMN_NUMBER},
    };
    Table table = {.name = "unique_lines", .title = "Lines that only one test reaches"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const TestResult, test, &results->tests) {
        VECTOR_EACH (const UniqueRun, run, &test->unique_runs) {
            table_add_text(&table, name_str(test->name));
            table_add_text(&table, run->file->name);
            table_add_line(&table, run->lines.first);
            table_add_line(&table, run->lines.last);
            table_end_row(&table);
        }
    }
    return table;
}

Table tests_branches_table(const TestResults *results) {
    static const Column columns[] = {
        {.name = "test", .title = "Test", .style = COLUMN_TEXT},
        {.name = "file", .title = "File", .style = COLUMN_TEXT},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
    };
    Table table = {.name = "unique_branches", .title = "Branches of the tests that add no line"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const TestResult, test, &results->tests) {
        VECTOR_EACH (const UniqueRun, run, &test->unique_branches) {
            table_add_text(&table, name_str(test->name));
            table_add_text(&table, run->file->name);
            table_add_line(&table, run->lines.first);
            table_end_row(&table);
        }
    }
    return table;
}
