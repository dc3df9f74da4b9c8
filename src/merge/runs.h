/* Compares several runs of the same tests with their sum. */
#ifndef COVLAP_MERGE_RUNS_H
#define COVLAP_MERGE_RUNS_H

#include "model/dataset.h"

/* In this order, with each run added once. Together they fill Dataset.steady, and the sum's
 * `run_count`, `run_hits` and `unsteady` lines. */
void runs_start(Dataset *sum);
/* Whether each run is to be read with its graphs, which then say where its counts are in doubt. */
bool runs_need_graphs(const Dataset *sum);
void runs_count(Dataset *sum, const Coverage *run);
void runs_finish(Dataset *sum);

#endif
