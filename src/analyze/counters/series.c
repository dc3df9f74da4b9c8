#include "analyze/counters/series.h"

#include <fnmatch.h>
#include <math.h>

#include "base/number.h"

enum { MAX_LISTED = 12 };

static const NoticeKind period_too_short = {
    .id = "resample-too-short",
    .cause = "--resample is no longer than the time between captures, so it changes nothing",
    .remedy = "give a longer period, with its unit: 500ms, 2s"};

void counter_add_label(Buffer *out, const Counter *counter) {
    buffer_add(out, name_str(counter->name));
    if (counter->scope)
        buffer_format(out, " [%s]", counter->scope->text);
}

void recording_add_label(Buffer *out, const CounterRecording *recording) {
    buffer_add(out, name_str(recording->input));
    if (recording->part > 0)
        buffer_format(out, " (run %u)", recording->part + 1);
}

uint64_t counter_rated_span(const CounterSeries *series) {
    const CounterPoints *points = &series->counter->points;
    return VECTOR_LAST(points).time_ns -
           (series->recording->counts_from_zero ? 0 : points->items[0].time_ns);
}

/* A first value that covers an unknown span has no part in the rate. */
static double rate_of(const CounterSeries *series) {
    const CounterPoints *points = &series->counter->points;
    uint64_t span = counter_rated_span(series);
    long double sum = 0;
    VECTOR_EACH (const CounterPoint, point, points)
        if (series->recording->counts_from_zero || point->time_ns > points->items[0].time_ns)
            sum += point->value;
    return span > 0 ? (double)(sum * 1e9L / (long double)span) : NAN;
}

static CounterFigures figures_of(const CounterSeries *series) {
    CounterFigures figures = {0, NAN, NAN, NAN, NAN, NAN, NAN, 0};
    long double sum = 0;
    VECTOR_EACH (const CounterPoint, point, &series->points) {
        if (point->missing)
            continue;
        bool first = figures.values++ == 0;
        figures.min = first ? point->value : LESSER(figures.min, point->value);
        figures.peak_ns = first || point->value > figures.max ? point->time_ns : figures.peak_ns;
        figures.max = first ? point->value : GREATER(figures.max, point->value);
        figures.last = point->value;
        sum += point->value;
    }
    if (figures.values == 0)
        return figures;
    figures.mean = (double)(sum / (long double)figures.values);
    if (series->counter->kind == COUNTER_DELTA) {
        figures.total = (double)sum;
        figures.rate = rate_of(series);
    }
    return figures;
}

static bool is_named(const Counter *counter, const char *pattern, Buffer *label) {
    Str text = str_from(pattern);
    uint64_t id = 0;
    if (str_to_u64(text, &id))
        return id == counter->id;
    label->size = 0;
    counter_add_label(label, counter);
    return str_equal_ignoring_case(text, name_str(counter->name)) ||
           str_equal_ignoring_case(text, buffer_str(label)) ||
           fnmatch(pattern, counter->name->text, 0) == 0;
}

static bool mark_named(const CounterView *view, Str pattern, bool *chosen) {
    char *text = str_duplicate(str_trim(pattern));
    Buffer label = {0};
    bool any = false;
    for (size_t i = 0; i < view->series.count; i++)
        if (is_named(view->series.items[i].counter, text, &label))
            any = chosen[i] = true;
    buffer_free(&label);
    free(text);
    return any;
}

static bool no_such_counter(const CounterView *view, Str pattern, Error *error) {
    Buffer list = {0};
    for (size_t i = 0; i < LESSER(view->series.count, (size_t)MAX_LISTED); i++) {
        const Counter *counter = view->series.items[i].counter;
        buffer_format(&list, "%s%u '", i > 0 ? ", " : "", counter->id);
        counter_add_label(&list, counter);
        buffer_add_byte(&list, '\'');
    }
    error_set(error, "no counter is '%.*s'; there are %zu: %s%s", STR_SHOWN(pattern),
              view->series.count, buffer_text(&list),
              view->series.count > MAX_LISTED ? ", ..." : "");
    buffer_free(&list);
    return false;
}

/* A name may hold commas, so a pattern is a list only if it names nothing as a whole. */
static bool mark_list(const CounterView *view, Str list, bool *chosen, Error *error) {
    if (mark_named(view, list, chosen))
        return true;
    if (list.size == 0)
        return no_such_counter(view, list, error);
    for (Str pattern; str_next_field(&list, ',', &pattern);)
        if (!mark_named(view, pattern, chosen))
            return no_such_counter(view, pattern, error);
    return true;
}

bool counter_view_select(CounterView *view, const Counters *counters, const TextList *patterns,
                         Error *error) {
    *view = (CounterView){.counters = counters};
    VECTOR_EACH (const CounterRecording, recording, &counters->recordings)
        VECTOR_EACH (const Counter, counter, &recording->counters)
            VECTOR_PUSH(&view->series, (CounterSeries){.recording = recording,
                                                       .counter = counter,
                                                       .points = counter->points});
    bool *chosen = allocate_zeroed(view->series.count, sizeof *chosen), ok = true;
    for (size_t i = 0; ok && i < patterns->count; i++)
        ok = mark_list(view, str_from(patterns->items[i]), chosen, error);
    size_t kept = 0;
    for (size_t i = 0; i < view->series.count; i++) {
        CounterSeries series = view->series.items[i];
        if (patterns->count == 0 || chosen[i]) {
            series.figures = figures_of(&series);
            view->series.items[kept++] = series;
        }
    }
    view->series.count = kept;
    free(chosen);
    return ok;
}

/* perf's intervals end just after each multiple of their period, so their middles place them. */
static uint64_t window_of(const CounterSeries *series, size_t index, uint64_t start,
                          uint64_t period) {
    const CounterPoint *points = series->points.items;
    uint64_t time = points[index].time_ns;
    if (series->recording->counts_from_zero)
        time -= (time - (index > 0 ? points[index - 1].time_ns : 0)) / 2;
    return (time - start) / period;
}

static CounterPoints resampled(const CounterSeries *series, uint64_t start, uint64_t period) {
    CounterPoints windows = {0};
    const CounterPoint *points = series->points.items;
    for (size_t first = 0, end = 0; first < series->points.count; first = end) {
        uint64_t window = window_of(series, first, start, period);
        long double sum = 0;
        size_t values = 0;
        for (; end < series->points.count && window_of(series, end, start, period) == window;
             end++) {
            sum += points[end].value;
            values += !points[end].missing;
        }
        if (series->counter->kind == COUNTER_ABSOLUTE && values > 0)
            sum /= (long double)values;
        VECTOR_PUSH(&windows, (CounterPoint){.time_ns = points[end - 1].time_ns,
                                             .value = (double)sum,
                                             .missing = values == 0,
                                             .resumes = points[first].resumes});
    }
    return windows;
}

void counter_view_resample(CounterView *view, uint64_t period_ns, Notices *notices) {

    uint64_t start = 0, end = 0;
    size_t longest = 0;
    bool combined = false;
    view->period_ns = period_ns;
    VECTOR_EACH (CounterSeries, series, &view->series) {
        if (series == view->series.items || series->recording != series[-1].recording)
            recording_span(series->recording, &start, &end);
        series->points = resampled(series, start, period_ns);
        series->figures = figures_of(series);
        combined |= series->points.count < series->counter->points.count;
        longest = GREATER(longest, series->points.count);
    }
    if (!combined && longest > 1)
        notices_add(notices, &period_too_short, 1, "%g ms", (double)period_ns / 1e6);
}

void counter_view_free(CounterView *view) {
    if (view->period_ns > 0)
        VECTOR_EACH (CounterSeries, series, &view->series)
            VECTOR_FREE(&series->points);
    VECTOR_FREE(&view->series);
}
