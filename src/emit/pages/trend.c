/* Positions are percentages of the plot, so that it fits any width while its text keeps its size.
 */
#include "emit/pages/trend.h"

#include <math.h>

#include "analyze/totals.h"
#include "base/number.h"

enum { MAX_RUNS = 60, AXIS_STEP = 10, RECENT_RUNS = 3 };

typedef struct {
    const HistoryEntry *runs;
    size_t count;
    double bottom, top; /* the rates at the ends of the axis */
} Chart;

static double rate_of(const HistoryEntry *run, int metric) {
    return percent_of(run->hit[metric], run->found[metric]);
}

static void fit_axis(Chart *chart) {
    double lowest = 100, highest = 0;
    for (const HistoryEntry *run = chart->runs; run < chart->runs + chart->count; run++) {
        for (int metric = 0; metric < HISTORY_METRICS; metric++) {
            if (run->found[metric] > 0) {
                lowest = fmin(lowest, rate_of(run, metric));
                highest = fmax(highest, rate_of(run, metric));
            }
        }
    }
    chart->bottom = fmin(floor(lowest / AXIS_STEP) * AXIS_STEP, 100 - AXIS_STEP);
    chart->top = fmax(ceil(highest / AXIS_STEP) * AXIS_STEP, chart->bottom + AXIS_STEP);
}

/* On a common axis, a move of a few tenths would be less than a pixel. */
static Chart own_axis(Chart chart, int metric) {
    chart.bottom = 100;
    chart.top = 0;
    for (const HistoryEntry *run = chart.runs; run < chart.runs + chart.count; run++)
        if (run->found[metric] > 0) {
            chart.bottom = fmin(chart.bottom, floor(rate_of(run, metric) * 10) / 10);
            chart.top = fmax(chart.top, ceil(rate_of(run, metric) * 10) / 10);
        }
    chart.bottom = fmax(chart.bottom - 0.1, 0);
    chart.top = fmin(chart.top + 0.1, 100);
    return chart;
}

static void set_height(Value *values, const char *key, const Chart *chart, double rate) {
    value_set_real(values, key, 100 * (chart->top - rate) / (chart->top - chart->bottom), 2);
}

static Str time_text(Arena *arena, uint64_t seconds) {
    time_t moment = (time_t)seconds;
    struct tm parts;
    char text[sizeof "9999-12-31 23:59"];
    size_t size =
        gmtime_r(&moment, &parts) ? strftime(text, sizeof text, "%Y-%m-%d %H:%M", &parts) : 0;
    return arena_copy(arena, (Str){text, size});
}

static void set_time(Value *values, const char *key, uint64_t seconds) {
    value_set_text(values, key, time_text(value_arena(values), seconds));
}

static Value *add_point(Value *points, const Chart *chart, size_t index, int metric) {
    const HistoryEntry *run = &chart->runs[index];
    Value *point = value_add_object(points);
    value_set_real(point, "x", chart->count > 1 ? percent_of(index, chart->count - 1) : 50, 2);
    set_height(point, "y", chart, rate_of(run, metric));
    set_time(point, "time", run->time);
    value_set_percent(point, "percent", rate_of(run, metric), 1);
    value_set_count(point, "hit", run->hit[metric]);
    value_set_count(point, "found", run->found[metric]);
    return point;
}

static void add_series(Value *list, const Chart *chart, int metric) {
    const HistoryEntry *latest = &chart->runs[chart->count - 1];
    if (latest->found[metric] == 0)
        return;
    Value *series = value_add_object(list), *points = value_set_list(series, "points");
    value_set_text(series, "metric", str_from(metric_name((Metric)metric)));
    value_set_percent(series, "latest", rate_of(latest, metric), 1);
    if (chart->count > 1 && latest[-1].found[metric] > 0) {
        double delta = rate_of(latest, metric) - rate_of(latest - 1, metric);
        value_set_format(series, "delta", "%+.2f", fabs(delta) < 0.005 ? 0.0 : delta);
    }
    Chart own = own_axis(*chart, metric);
    value_set_real(series, "lowest", own.bottom, 1);
    value_set_real(series, "highest", own.top, 1);
    Value *recent = value_set_list(series, "recent");
    for (size_t i = 0; i < chart->count; i++) {
        if (chart->runs[i].found[metric] == 0)
            continue;
        Value *point = add_point(points, chart, i, metric);
        set_height(point, "own_y", &own, rate_of(&chart->runs[i], metric));
        if (i + RECENT_RUNS >= chart->count && chart->count > 1)
            value_add(recent, point);
    }
}

static const Value *list_runs(Site *site, const Chart *chart) {
    Table table = {.name = "history"};
    table_add_columns(&table, &(Column){.name = "time", .title = "UTC"}, 1);
    for (int metric = 0; metric < HISTORY_METRICS; metric++) {
        const char *name = metric_name((Metric)metric);
        table_add_columns(&table, &(Column){name, name, COLUMN_PERCENT, 1, .optional = true}, 1);
    }
    for (size_t i = chart->count; i-- > 0;) {
        table_add_text(&table, time_text(&table.arena, chart->runs[i].time));
        for (int metric = 0; metric < HISTORY_METRICS; metric++)
            table_add_percent(&table, chart->runs[i].hit[metric], chart->runs[i].found[metric]);
        table_end_row(&table);
    }
    const Value *shown = site_table(site, &table, (SiteTableStyle){.plain = true});
    table_free(&table);
    return shown;
}

void trend_add_card(Site *site, const History *history) {
    if (history->count == 0)
        return;
    Chart chart = {.count = LESSER(history->count, MAX_RUNS)};
    chart.runs = history->items + (history->count - chart.count);
    fit_axis(&chart);

    Value *card = site_add_card(site, "trend-card.html", ORDER_CHANGE + 1);
    value_set_flag(card, "single", chart.count == 1);
    set_time(card, "first_time", chart.runs[0].time);
    set_time(card, "last_time", VECTOR_LAST(history).time);
    value_set(card, "table", list_runs(site, &chart));
    Value *ticks = value_set_list(card, "ticks"), *series = value_set_list(card, "series");
    for (int i = 0; i <= 2; i++) {
        double rate = chart.bottom + (chart.top - chart.bottom) * i / 2;
        Value *tick = value_add_object(ticks);
        value_set_real(tick, "percent", rate, 0);
        set_height(tick, "y", &chart, rate);
    }
    for (int metric = 0; metric < HISTORY_METRICS; metric++)
        add_series(series, &chart, metric);
}
