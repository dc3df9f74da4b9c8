/* The gaps that a run's options ask for, for `gaps` and `report`. */
#ifndef COVLAP_CLI_STEPS_GAPS_H
#define COVLAP_CLI_STEPS_GAPS_H

#include "analyze/causes/unsteady.h"
#include "analyze/change/change.h"
#include "analyze/explain/explain.h"
#include "cli/run.h"
#include "model/accepted.h"
#include "model/blame.h"
#include "model/profile_join.h"

/* Start with a zeroed one. The list points into the dataset, and into `accepted`. */
typedef struct {
    GapList list;
    Project project; /* empty unless its `for_explaining` was set */
    Accepted accepted;
    Blame blame;       /* with --blame */
    Unsteady unsteady; /* with --runs */
} ReviewedGaps;

/* Finds and ranks the gaps, and applies --all, --match, --accepted, --write-accepted, --no-source
 * and --fail-on-gaps. Guards are inferred unless the dataset was loaded with its flow graphs. With
 * a change (which may be NULL), only its gaps are listed. Free them whatever the result. */
bool gaps_compute(Run *run, const Dataset *dataset, const ProfileJoin *join, const Change *change,
                  ReviewedGaps *gaps);
/* Makes a list of all gaps what it would have been with the change. */
bool gaps_narrow_to_change(Run *run, const Dataset *dataset, const ProfileJoin *join,
                           const Change *change, ReviewedGaps *gaps);
/* Parts of gaps_compute. Free the blame whatever the result; `unsteady` stays empty without --runs.
 */
bool blame_compute(Run *run, const Coverage *coverage, Blame *blame);
void unsteady_compute(Run *run, const Dataset *dataset, Unsteady *unsteady);
Explainer gaps_explainer(const Run *run, const Dataset *dataset, const ReviewedGaps *gaps);
void reviewed_gaps_free(ReviewedGaps *gaps);

#endif
