/* --history: the totals of earlier runs. Without the option both functions do nothing. */
#ifndef COVLAP_CLI_STEPS_HISTORY_H
#define COVLAP_CLI_STEPS_HISTORY_H

#include "cli/run.h"
#include "model/dataset.h"
#include "model/history.h"

/* The runs in the file, and then this one. The caller frees them with VECTOR_FREE. */
bool history_load(Run *run, const Dataset *dataset, History *history);
bool history_save(Run *run, const History *history);

#endif
