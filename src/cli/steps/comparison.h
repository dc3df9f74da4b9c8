/* --patch, --since and --baseline, for every command that takes them. */
#ifndef COVLAP_CLI_STEPS_COMPARISON_H
#define COVLAP_CLI_STEPS_COMPARISON_H

#include "analyze/change/change.h"
#include "cli/load.h"

/* Start with a zeroed one. */
typedef struct {
    Dataset baseline; /* all that --baseline held, profiles too; empty without it */
    Patch patch;
    Change *change; /* NULL unless there is a patch, or a baseline with coverage */
} Comparison;

/* Before any loading: STATUS_DONE, or a usage error, such as a gate with nothing to judge. */
Status comparison_check_usage(Run *run);
/* `plan` is the one that loaded `current`, which must outlive the comparison. */
bool comparison_load(Run *run, const LoadPlan *plan, const Dataset *current,
                     Comparison *comparison);
void comparison_free(Comparison *comparison);

#endif
