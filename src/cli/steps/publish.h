/* What `report` writes beside the site: --also and --history. */
#ifndef COVLAP_CLI_STEPS_PUBLISH_H
#define COVLAP_CLI_STEPS_PUBLISH_H

#include "analyze/change/change.h"
#include "cli/run.h"
#include "emit/site/site.h"
#include "model/gap.h"
#include "model/history.h"

/* Everything is borrowed. */
typedef struct {
    const Dataset *dataset;
    const Change *change;   /* may be NULL */
    const GapList *gaps;    /* may be NULL */
    const History *history; /* from publish_read_history */
    const Site *site;       /* whose thresholds colour the badge */
} Publication;

/* Before any loading: STATUS_DONE, or a usage error in --also. */
Status publish_check_usage(Run *run);
/* Before the site is written: the runs in the --history file, and then this one. Without the option
 * the history stays empty. The caller frees it with VECTOR_FREE. */
bool publish_read_history(Run *run, const Dataset *dataset, History *history);
/* After the site is written and the gates are checked: every --also file, and then the history. */
bool publish_write(Run *run, const Publication *publication);

#endif
