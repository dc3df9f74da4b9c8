/* A profile and counters as the options ask to see them, for each command that shows them. */
#ifndef COVLAP_CLI_STEPS_VIEWS_H
#define COVLAP_CLI_STEPS_VIEWS_H

#include "analyze/counters/series.h"
#include "analyze/profile/call_view.h"
#include "cli/run.h"

/* Reads --focus, --ignore, --threads and --duration. The join must have a profile. Only a view that
 * was built needs call_view_free. */
bool profile_view_build(Run *run, const ProfileJoin *join, CallView *view);

/* Free the view either way. */
bool counters_view(Run *run, const Counters *counters, CounterView *view);

#endif
