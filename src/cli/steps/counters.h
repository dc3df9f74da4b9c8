/* --counter and --resample, for every command that takes them. */
#ifndef COVLAP_CLI_STEPS_COUNTERS_H
#define COVLAP_CLI_STEPS_COUNTERS_H

#include "analyze/counters/series.h"
#include "cli/run.h"
#include "emit/site/site.h"

/* Before any loading: STATUS_DONE, or a usage error. */
Status counters_check_usage(Run *run);
/* Free the view either way. */
bool counters_view(Run *run, const Counters *counters, CounterView *view);
/* The counters page and its card, if the dataset has counters. */
bool report_add_counters(Run *run, const Dataset *dataset, Site *site);

#endif
