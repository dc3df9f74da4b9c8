/* The gaps that a run's options ask for, for `gaps`, `report` and the Markdown summary. */
#ifndef COVLAP_CLI_STEPS_GAPS_H
#define COVLAP_CLI_STEPS_GAPS_H

#include "analyze/change/change.h"
#include "cli/load.h"
#include "emit/site/site.h"
#include "model/gap.h"

/* Asks for the flow graphs; without them every guard is inferred. */
void gaps_plan(LoadPlan *plan);

/* Finds and ranks the gaps, and applies --all, --match, --accepted, --write-accepted and
 * --fail-on-gaps. With a change (which may be NULL), only its gaps are kept. The list points into
 * the dataset; free it with gap_list_free whatever the result. */
bool gaps_compute_changed(Run *run, const Dataset *dataset, const Change *change, GapList *gaps);

static inline bool gaps_compute(Run *run, const Dataset *dataset, GapList *gaps) {
    return gaps_compute_changed(run, dataset, NULL, gaps);
}

/* The Gaps pages, the front-page card and the links from guards on source pages. */
void report_add_gaps(Run *run, const GapList *gaps, Site *site);

#endif
