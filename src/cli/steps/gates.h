/* The --fail-under and --fail-on options, but for --fail-on-gaps, which gaps.h judges. */
#ifndef COVLAP_CLI_STEPS_GATES_H
#define COVLAP_CLI_STEPS_GATES_H

#include "analyze/change/change.h"
#include "cli/run.h"

/* Before any loading: STATUS_DONE, or a usage error, such as a gate with nothing to judge. */
Status gates_check_usage(Run *run);
bool gates_are_given(const Run *run);
bool gates_need_baseline(const Run *run);

/* Calls run_fail_gate for each gate that was given and fails. `change` may be NULL. */
void gates_check(Run *run, const Coverage *coverage, const Change *change);
/* The part of that which fails any gate for a notice about the data that it depends on. */
void gates_check_notices(Run *run);

#endif
