/* What `report` writes beside the site, for --also. */
#ifndef COVLAP_CLI_STEPS_PUBLISH_H
#define COVLAP_CLI_STEPS_PUBLISH_H

#include "analyze/change/change.h"
#include "cli/run.h"
#include "emit/site/site.h"
#include "model/gap.h"

/* Everything is borrowed. */
typedef struct {
    const Dataset *dataset;
    const Change *change; /* may be NULL */
    const GapList *gaps;  /* may be NULL */
    const Site *site;     /* whose thresholds colour the badge */
} Publication;

/* Before any loading: STATUS_DONE, or a usage error in --also or --history. */
Status publish_check_usage(Run *run);
/* After the site is written and the gates are checked. */
bool publish_write(Run *run, const Publication *publication);

#endif
