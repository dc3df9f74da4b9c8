/* The counters page: a table, and a chart for each counter. */
#ifndef COVLAP_EMIT_PAGES_COUNTERS_H
#define COVLAP_EMIT_PAGES_COUNTERS_H

#include "analyze/counters/series.h"
#include "emit/site/site.h"

/* Adds counters.html and a card. Nothing of the view is borrowed. */
void counters_add_page(Site *site, const CounterView *view);

/* Fills in the values of counter-chart.html. The series must have a value, and the chart shows the
 * time from `start_ns` to `end_ns`. Its size does not grow with the number of values. */
void counter_chart(Value *chart, const CounterSeries *series, uint64_t start_ns, uint64_t end_ns);

#endif
