/* The geometry of one counter's chart. Positions are percentages of the plot, from its top left, so
 * that the chart stretches to any width while its text keeps its size. */
#include <math.h>

#include "base/number.h"
#include "emit/pages/counters.h"

enum { COLUMNS = 300, MAX_DOTS = 100, MAX_MARKS = 100, VALUE_TICKS = 3, TIME_TICKS = 5 };

typedef struct {
    double low, high, step;
} Axis;

typedef struct {
    const CounterSeries *series;
    uint64_t start_ns, span_ns;
    Axis values;
    Value *lines, *gaps;
    Buffer line; /* the one being drawn: "x,y x,y ..." */
    double last_y;
} Plot;

/* The least of 1, 2 or 5 times a power of ten that cuts the range into at most that many parts. */
static double round_step(double range, int parts) {
    double least = range / parts, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Amounts are measured from zero; a level is shown over its own range. */
static Axis value_axis(const CounterSeries *series) {
    double low = series->figures.min, high = series->figures.max;
    if (series->counter->kind == COUNTER_DELTA || high - low <= fabs(high) * 1e-6) {
        low = LESSER(low, 0);
        high = GREATER(high, 0);
    }
    if (high - low < 1 / COUNTER_VALUE_LIMIT)
        high = low + 1;
    double step = round_step(high - low, VALUE_TICKS);
    if (series->figures.max == floor(series->figures.max) && high - low >= 1)
        step = GREATER(step, 1);
    return (Axis){floor(low / step) * step, ceil(high / step) * step, step};
}

static double x_of(const Plot *plot, uint64_t time_ns) {
    uint64_t since = LESSER(GREATER(time_ns, plot->start_ns) - plot->start_ns, plot->span_ns);
    return 100 * (double)since / (double)plot->span_ns;
}

static double y_of(const Plot *plot, double value) {
    return 100 * (plot->values.high - value) / (plot->values.high - plot->values.low);
}

static void set_short_number(Value *object, const char *key, double number) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; fabs(number) >= 1000 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        number /= 1000;
    value_set_format(object, key, "%.8g%s", number, prefixes[prefix]);
}

static void add_axes(const Plot *plot, Value *chart) {
    Value *levels = value_set_list(chart, "value_ticks");
    Axis axis = plot->values;
    long first = lround(axis.low / axis.step), last = lround(axis.high / axis.step);
    for (long i = first; i <= last; i++) {
        Value *tick = value_add_object(levels);
        value_set_real(tick, "y", fabs(y_of(plot, (double)i * axis.step)), 2);
        set_short_number(tick, "text", (double)i * axis.step);
    }
    Value *times = value_set_list(chart, "time_ticks");
    double span = (double)plot->span_ns, step = round_step(span, TIME_TICKS);
    bool seconds = span >= 1e9;
    for (int i = 0; i * step <= span; i++) {
        Value *tick = value_add_object(times);
        value_set_real(tick, "x", 100 * i * step / span, 2);
        value_set_format(tick, "text", "%g %s", i * step / (seconds ? 1e9 : 1e6),
                         seconds ? "s" : "ms");
    }
}

static void end_line(Plot *plot) {
    if (plot->line.size > 0)
        value_set_text(value_add_object(plot->lines), "points", buffer_str(&plot->line));
    plot->line.size = 0;
}

/* A line starts with its first point twice, so that a lone value still shows. A stepped delta is
 * level over the time that it covers, and a stepped level holds until the next capture. */
static void draw_to(Plot *plot, const CounterPoint *point, double *last_x) {
    const Counter *counter = plot->series->counter;
    double x = x_of(plot, point->time_ns), y = y_of(plot, point->value);
    if (plot->line.size == 0)
        buffer_format(&plot->line, "%.2f,%.2f", x, y);
    else if (counter->stepped && counter->kind == COUNTER_DELTA)
        buffer_format(&plot->line, " %.2f,%.2f", *last_x, y);
    else if (counter->stepped)
        buffer_format(&plot->line, " %.2f,%.2f", x, plot->last_y);
    buffer_format(&plot->line, " %.2f,%.2f", x, y);
    *last_x = x;
    plot->last_y = y;
}

static int column_of(const Plot *plot, const CounterPoint *point) {
    return (int)(x_of(plot, point->time_ns) * COLUMNS / 100);
}

/* The points that fall in one narrow column. Its lowest and highest stand for all, so that no peak
 * is lost. */
typedef struct {
    const CounterPoint *lowest, *highest; /* NULL if every value is missing */
    const CounterPoint *end;
    bool resumes;
} Slice;

static Slice slice_from(const Plot *plot, const CounterPoint *point, const CounterPoint *end) {
    Slice slice = {0};
    for (int column = column_of(plot, point); point < end && column_of(plot, point) == column;
         point++) {
        slice.resumes |= point->resumes;
        if (!point->missing && (!slice.lowest || point->value < slice.lowest->value))
            slice.lowest = point;
        if (!point->missing && (!slice.highest || point->value >= slice.highest->value))
            slice.highest = point;
    }
    slice.end = point;
    return slice;
}

static void add_gap(Plot *plot, double from, double to) {
    Value *gap = value_add_object(plot->gaps);
    value_set_real(gap, "x", from, 2);
    value_set_real(gap, "width", to - from, 2);
}

static void add_lines(Plot *plot) {
    const CounterPoints *points = &plot->series->points;
    const CounterPoint *end = points->items + points->count;
    double last_x = 0, covered = 0, gap_from = -1;
    for (const CounterPoint *point = points->items; point < end;) {
        Slice slice = slice_from(plot, point, end);
        if (slice.resumes || !slice.lowest)
            end_line(plot);
        if (!slice.lowest && gap_from < 0)
            gap_from = covered;
        if (slice.lowest && gap_from >= 0)
            add_gap(plot, gap_from, covered);
        if (slice.lowest && slice.highest) {
            gap_from = -1;
            draw_to(plot, LESSER(slice.lowest, slice.highest), &last_x);
            if (slice.lowest != slice.highest)
                draw_to(plot, GREATER(slice.lowest, slice.highest), &last_x);
        }
        point = slice.end;
        covered = x_of(plot, point[-1].time_ns);
    }
    if (gap_from >= 0)
        add_gap(plot, gap_from, covered);
    end_line(plot);
}

static void add_dots(const Plot *plot, Value *dots) {
    VECTOR_EACH (const CounterPoint, point, &plot->series->points) {
        if (point->missing)
            continue;
        Value *dot = value_add_object(dots);
        value_set_real(dot, "x", x_of(plot, point->time_ns), 2);
        value_set_real(dot, "y", fabs(y_of(plot, point->value)), 2);
        value_set_format(dot, "text", "%.12g", point->value);
        value_set_format(dot, "time", "%.6g s", (double)(point->time_ns - plot->start_ns) / 1e9);
    }
}

/* Marks that would hide each other share a label: "2-3". */
static void add_marks(const Plot *plot, Value *marks) {
    const CounterRecording *recording = plot->series->recording;
    const CounterSelection *all = recording->selections.items;
    size_t count = LESSER(recording->selections.count, (size_t)MAX_MARKS);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        double x = x_of(plot, all[first].time_ns);
        while (end < count && fabs(x_of(plot, all[end].time_ns) - x) < 0.5)
            end++;
        Value *mark = value_add_object(marks);
        value_set_real(mark, "x", x, 2);
        if (end - first > 1)
            value_set_format(mark, "text", "%zu-%zu", first + 1, end);
        else
            value_set_number(mark, "text", end);
    }
}

void counter_chart(Value *chart, const CounterSeries *series, uint64_t start_ns, uint64_t end_ns) {
    Plot plot = {.series = series,
                 .start_ns = start_ns,
                 .span_ns = end_ns > start_ns ? end_ns - start_ns : 1000000,
                 .values = value_axis(series),
                 .lines = value_set_list(chart, "lines"),
                 .gaps = value_set_list(chart, "gaps")};
    const Counter *counter = series->counter;
    value_set_text(chart, "unit", name_str(counter->unit));
    value_set_text(chart, "description", name_str(counter->description));
    value_set_flag(chart, "delta", counter->kind == COUNTER_DELTA);
    value_set_flag(chart, "has_gaps", series->figures.values < series->points.count);
    value_set_format(chart, "min", "%.12g", series->figures.min);
    value_set_format(chart, "max", "%.12g", series->figures.max);
    add_axes(&plot, chart);
    add_lines(&plot);
    Value *dots = value_set_list(chart, "dots");
    if (series->points.count <= MAX_DOTS)
        add_dots(&plot, dots);
    add_marks(&plot, value_set_list(chart, "marks"));
    buffer_free(&plot.line);
}
