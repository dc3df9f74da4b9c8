/* The counters that were asked for, at the period that was asked for, with their figures. */
#ifndef COVLAP_ANALYZE_COUNTERS_SERIES_H
#define COVLAP_ANALYZE_COUNTERS_SERIES_H

#include "base/notice.h"
#include "model/counters.h"
#include "model/table.h"

/* A figure that does not exist is NaN, which a table takes as a missing value. */
typedef struct {
    size_t values; /* how many are not missing */
    double total;  /* deltas only */
    double rate;   /* deltas only: a second, over the time that the captures are known to cover */
    double min, max, mean, last;
    uint64_t peak_ns; /* the time of the first capture that had the highest value */
} CounterFigures;

typedef struct {
    const CounterRecording *recording;
    const Counter *counter;
    CounterPoints points; /* borrowed from the counter, unless the view is resampled */
    CounterFigures figures;
} CounterSeries;

/* It borrows the counters. A zeroed one is empty. */
typedef struct {
    const Counters *counters;
    VECTOR(CounterSeries) series; /* by recording, then id */
    uint64_t period_ns;           /* 0 unless resampled */
} CounterView;

/* Keeps the counters that any pattern names, by id, name or glob; all if there is no pattern. It
 * fails, listing the counters, for a pattern that names none. Free the view either way. */
bool counter_view_select(CounterView *view, const Counters *counters, const TextList *patterns,
                         Error *error);
/* Adds up deltas and averages levels in windows of that length. Each window's value gets the time
 * of its last capture, so that totals and rates stay as they were. */
void counter_view_resample(CounterView *view, uint64_t period_ns, Notices *notices);
void counter_view_free(CounterView *view);

/* The nanoseconds that the rate is taken over. The series must have a point. */
uint64_t counter_rated_span(const CounterSeries *series);

/* "Busy cycles [core 1]" */
void counter_add_label(Buffer *out, const Counter *counter);
/* The input's name, and the run's number if it is not the input's first. */
void recording_add_label(Buffer *out, const CounterRecording *recording);

/* The tables `counters`, `series` and `selections`. */
Table counters_table(const CounterView *view);
Table counter_series_table(const CounterView *view);
Table counter_selections_table(const CounterView *view);

#endif
