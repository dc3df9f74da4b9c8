/* What `report` works out about a dataset, and the pages and cards that come of it. */
#ifndef COVLAP_CLI_STEPS_FINDINGS_H
#define COVLAP_CLI_STEPS_FINDINGS_H

#include "analyze/explain/cards.h"
#include "cli/steps/comparison.h"
#include "cli/steps/gaps.h"
#include "emit/site/site.h"
#include "model/history.h"
#include "model/profile_join.h"

/* Start with a zeroed one. It points into the dataset. */
typedef struct {
    Comparison comparison;
    ProfileJoin join;
    ReviewedGaps gaps;
    Cards cards;
    History history;
    Totals totals; /* once the site has counted them */
} Findings;

/* `plan` is the one that loaded the dataset. Free the findings whatever the result. */
bool findings_make(Run *run, const LoadPlan *plan, const Dataset *dataset, Findings *findings);
/* Adds every page that there is data for, beyond those of the coverage itself. */
bool findings_add_pages(Run *run, const Dataset *dataset, const Findings *findings, Site *site);
void findings_free(Findings *findings);

#endif
