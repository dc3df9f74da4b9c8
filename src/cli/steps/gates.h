/* The --fail-under options and --fail-on-lost. */
#ifndef COVLAP_CLI_STEPS_GATES_H
#define COVLAP_CLI_STEPS_GATES_H

#include "analyze/change/change.h"
#include "cli/run.h"

/* Calls run_fail_gate for each gate that was given and fails. `change` may be NULL. */
void gates_check(Run *run, const Coverage *coverage, const Change *change);
/* The part of that which fails a gate for a notice about the data that it depends on. */
void gates_check_notices(Run *run);

#endif
