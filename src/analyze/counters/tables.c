#include <math.h>

#include "analyze/cells.h"
#include "analyze/counters/series.h"
#include "base/number.h"

/* People see it only where there are several recordings. */
static void add_input_column(Table *table, const CounterView *view) {
    Column input = {.name = "input",
                    .title = view->counters->recordings.count > 1 ? "Input" : NULL};
    table_add_columns(table, &input, 1);
}

static Str input_label(Table *table, const CounterRecording *recording) {
    Buffer text = {0};
    recording_add_label(&text, recording);
    Str label = arena_copy(&table->arena, buffer_str(&text));
    buffer_free(&text);
    return label;
}

static const char *why_no_values(const Counter *counter) {
    if (counter->points.count == 0)
        return "never captured";
    return counter->unsupported ? "not supported" : "not counted";
}

static void add_counter_row(Table *table, const CounterSeries *series) {
    const Counter *counter = series->counter;
    const CounterFigures *figures = &series->figures;
    table_add_count(table, counter->id);
    table_add_name(table, counter->name);
    table_add_name(table, counter->scope);
    table_add_text(table, counter->kind == COUNTER_DELTA ? STR("delta") : STR("absolute"));
    table_add_name(table, counter->unit);
    table_add_count(table, figures->values);
    double amounts[] = {figures->total, figures->min,  figures->max,
                        figures->mean,  figures->last, figures->rate};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        table_add_amount(table, amounts[i]);
    if (figures->values == 0)
        table_add_text(table, str_from(why_no_values(counter)));
    else
        table_add_null(table);
    table_add_name(table, counter->category);
    table_add_name(table, counter->device);
    table_add_name(table, counter->description);
    table_add_text(table, input_label(table, series->recording));
    uint64_t start = 0, end = 0;
    recording_span(series->recording, &start, &end);
    table_add_count_if(table, figures->values > 0, figures->peak_ns);
    table_add_real(table, figures->values > 0 ? (double)(figures->peak_ns - start) / 1e9 : NAN);
    table_end_row(table);
}

static void add_recording_notes(Table *table, const CounterView *view) {
    VECTOR_EACH (const CounterRecording, recording, &view->counters->recordings) {
        uint64_t start = 0, end = 0;
        bool selected = false;
        VECTOR_EACH (const CounterSelection, selection, &recording->selections)
            selected |= selection->period_ns > 0;
        if (!recording_span(recording, &start, &end))
            table_add_note(table, "%s holds no values: %s.", input_label(table, recording).data,
                           selected ? "it ends before the first capture"
                                    : "it has no selection, so no counter was captured");
    }
    if (view->period_ns > 0)
        table_add_note(table, "Values are combined into windows of %g ms.",
                       (double)view->period_ns / 1e6);
}

Table counters_table(const CounterView *view) {
    static const Column columns[] = {
        {"id", "Id", .style = COLUMN_NUMBER},
        {"name", "Counter", .style = COLUMN_TEXT},
        {"scope", "Scope", COLUMN_TEXT, .optional = true},
        {"kind", "Kind", .style = COLUMN_TEXT},
        {"unit", "Unit", COLUMN_TEXT, .optional = true},
        {"values", "Values", .style = COLUMN_COUNT},
        {"total", "Total", COLUMN_COUNT, .decimals = 2},
        {"min", "Min", COLUMN_COUNT, .decimals = 2},
        {"max", "Max", COLUMN_COUNT, .decimals = 2},
        {"mean", "Mean", COLUMN_COUNT, .decimals = 2},
        {"last", NULL, COLUMN_COUNT, .decimals = 2},
        {"rate", "Per second", COLUMN_COUNT, 2, .optional = true},
        {"missing", "Missing", COLUMN_TEXT, .optional = true},
        {"category", NULL, .style = COLUMN_TEXT},
        {"device", NULL, .style = COLUMN_TEXT},
        {"description", NULL, .style = COLUMN_TEXT},
    };
    Table table = {.name = "counters"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    add_input_column(&table, view);
    static const Column peak[] = {{.name = "peak_time_ns"},
                                  {"peak_seconds", "Max at (s)", COLUMN_COUNT, .decimals = 3}};
    table_add_columns(&table, peak, COUNT_OF(peak));
    VECTOR_EACH (const CounterSeries, series, &view->series)
        add_counter_row(&table, series);
    add_recording_notes(&table, view);
    table_fit_decimals(&table);
    return table;
}

typedef struct {
    const CounterSeries *series;
    const CounterPoint *point;
} SeriesRow;

/* Recordings, series and a series' points each lie in one array, in their order. */
static int compare_rows(const void *left, const void *right) {
    const SeriesRow *a = left, *b = right;
    int order = ORDER_OF(a->series->recording, b->series->recording);
    order = order ? order : ORDER_OF(a->point->time_ns, b->point->time_ns);
    order = order ? order : ORDER_OF(a->series, b->series);
    return order ? order : ORDER_OF(a->point, b->point);
}

Table counter_series_table(const CounterView *view) {
    static const Column columns[] = {
        {"time_ns", "Time (ns)", .style = COLUMN_NUMBER},
        {"id", "Id", .style = COLUMN_NUMBER},
        {"name", "Counter", .style = COLUMN_TEXT},
        {"value", "Value", COLUMN_COUNT, .decimals = 2},
        {"unit", "Unit", COLUMN_TEXT, .optional = true},
        {"scope", "Scope", COLUMN_TEXT, .optional = true},
    };
    Table table = {.name = "series"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    add_input_column(&table, view);
    VECTOR(SeriesRow) rows = {0};
    VECTOR_EACH (const CounterSeries, series, &view->series)
        VECTOR_EACH (const CounterPoint, point, &series->points)
            VECTOR_PUSH(&rows, (SeriesRow){series, point});
    VECTOR_SORT(&rows, compare_rows);
    Str input = {0};
    VECTOR_EACH (const SeriesRow, row, &rows) {
        const Counter *counter = row->series->counter;
        if (row == rows.items || row->series->recording != row[-1].series->recording)
            input = input_label(&table, row->series->recording);
        table_add_count(&table, row->point->time_ns);
        table_add_count(&table, counter->id);
        table_add_name(&table, counter->name);
        table_add_amount(&table, row->point->missing ? NAN : row->point->value);
        table_add_name(&table, counter->unit);
        table_add_name(&table, counter->scope);
        table_add_text(&table, input);
        table_end_row(&table);
    }
    VECTOR_FREE(&rows);
    add_recording_notes(&table, view);
    table_fit_decimals(&table);
    return table;
}

static void add_selection_row(Table *table, const CounterSelection *selection, Str input) {
    table_add_count_if(table, selection->has_time, selection->time_ns);
    table_add_amount(table, selection->period_ns ? (double)selection->period_ns / 1e3 : NAN);
    Buffer ids = {0};
    VECTOR_EACH (const uint32_t, id, &selection->ids) {
        buffer_add_text(&ids, ids.size > 0 ? " " : "");
        buffer_add_u64(&ids, *id);
    }
    table_add_copy(table, selection->period_ns ? buffer_str(&ids) : STR("none"));
    buffer_free(&ids);
    table_add_text(table, input);
    table_end_row(table);
}

Table counter_selections_table(const CounterView *view) {
    static const Column columns[] = {
        {"time_ns", "From (ns)", .style = COLUMN_NUMBER},
        {"period_us", "Period (us)", .style = COLUMN_COUNT},
        {"ids", "Counters", .style = COLUMN_TEXT},
    };
    Table table = {.name = "selections", .title = "Selections"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    add_input_column(&table, view);
    VECTOR_EACH (const CounterRecording, recording, &view->counters->recordings) {
        Str input = input_label(&table, recording);
        VECTOR_EACH (const CounterSelection, selection, &recording->selections)
            add_selection_row(&table, selection, input);
    }
    return table;
}
