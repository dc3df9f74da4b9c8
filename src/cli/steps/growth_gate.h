/* --fail-above: calls run_fail_gate for what grew past the limit. */
#ifndef COVLAP_CLI_STEPS_GROWTH_GATE_H
#define COVLAP_CLI_STEPS_GROWTH_GATE_H

#include "analyze/diff/counters.h"
#include "cli/run.h"

void growth_gate_check_shares(Run *run, const Diffs *diffs);
/* `inputs` names the sides. */
void growth_gate_check_counters(Run *run, const CounterDiff *diff, const DiffInput *inputs);

#endif
