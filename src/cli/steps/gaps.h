/* The gaps that a run's options ask for, for `gaps` and `report`. */
#ifndef COVLAP_CLI_STEPS_GAPS_H
#define COVLAP_CLI_STEPS_GAPS_H

#include "analyze/change/change.h"
#include "cli/run.h"
#include "model/gap.h"
#include "model/profile_join.h"

/* Finds and ranks the gaps, and applies --all, --match, --accepted, --write-accepted and
 * --fail-on-gaps. Guards are inferred unless the dataset was loaded with its flow graphs. With a
 * change (which may be NULL), only its gaps are kept. The list points into the dataset; free it
 * with gap_list_free whatever the result. */
bool gaps_compute(Run *run, const Dataset *dataset, const ProfileJoin *join, const Change *change,
                  GapList *gaps);

#endif
