/* The gaps that a run's options ask for, for `gaps`, `report` and the Markdown summary. */
#ifndef COVLAP_CLI_GAPS_H
#define COVLAP_CLI_GAPS_H

#include "cli/load.h"
#include "emit/site/site.h"
#include "model/gap.h"

/* Asks for the flow graphs; without them every guard is inferred. */
void gaps_plan(LoadPlan *plan);

/* Finds and ranks the gaps, and applies --all, --match, --accepted and --fail-on-gaps. The list
 * points into the dataset; free it with gap_list_free whatever the result. */
bool gaps_compute(Run *run, const Dataset *dataset, GapList *gaps);

/* The Gaps pages, the front-page card and the links from guards on source pages. */
void report_add_gaps(Run *run, const GapList *gaps, Site *site);

#endif
