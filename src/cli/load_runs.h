/* --runs: which inputs are runs, and how they compare. */
#ifndef COVLAP_CLI_LOAD_RUNS_H
#define COVLAP_CLI_LOAD_RUNS_H

#include "cli/load.h"

/* Reads each run of the inputs again, by itself, and marks in their sum what only some hit. An
 * input is one run, or a folder that `run --repeat` filled. */
bool load_runs(Run *run, const LoadPlan *plan, const char *const *inputs, size_t count,
               Dataset *sum);

#endif
