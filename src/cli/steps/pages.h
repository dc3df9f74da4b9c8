/* Sites, as the options ask for them. */
#ifndef COVLAP_CLI_STEPS_PAGES_H
#define COVLAP_CLI_STEPS_PAGES_H

#include "cli/run.h"
#include "emit/site/site.h"

/* `dataset` may be NULL. */
SiteOptions pages_options(const Run *run, const char *output, const Dataset *dataset);
/* The last dataset that has coverage, which gives a comparison its source pages; or NULL. */
const Dataset *pages_latest_coverage(const Dataset *datasets, size_t count);

#endif
