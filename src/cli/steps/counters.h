/* --counter and --resample, for every command that takes them. */
#ifndef COVLAP_CLI_STEPS_COUNTERS_H
#define COVLAP_CLI_STEPS_COUNTERS_H

#include "analyze/counters/series.h"
#include "cli/run.h"

/* Free the view either way. */
bool counters_view(Run *run, const Counters *counters, CounterView *view);

#endif
