/* The parts of a report that are about a change, the tests and earlier runs. */
#ifndef COVLAP_CLI_REPORT_REVIEW_H
#define COVLAP_CLI_REPORT_REVIEW_H

#include "analyze/change/change.h"
#include "cli/run.h"
#include "emit/site/site.h"
#include "model/history.h"

/* Adds those that there is data for. `change` may be NULL. */
void report_add_review(Run *run, const Dataset *dataset, const Change *change,
                       const History *history, Site *site);

#endif
