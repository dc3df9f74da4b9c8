#include "cli/steps/counters.h"

bool counters_view(Run *run, const Counters *counters, CounterView *view) {
    if (!counter_view_select(view, counters, &run->arguments->values[OPT_COUNTER], &run->error))
        return false;
    uint64_t period_ns = option_quantity(run->arguments, OPT_RESAMPLE);
    if (period_ns > 0)
        counter_view_resample(view, period_ns, run->notices);
    return true;
}
