/* Exports: the options that `merge` and `report --also` share, and what is written beside a site.
 */
#ifndef COVLAP_CLI_STEPS_PUBLISH_H
#define COVLAP_CLI_STEPS_PUBLISH_H

#include "analyze/change/change.h"
#include "cli/run.h"
#include "emit/export.h"
#include "emit/site/site.h"
#include "model/cause.h"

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

/* An export to `path` (NULL or "-": standard output), as the options ask for it. */
Export export_from_options(const Run *run, const Dataset *dataset, const char *path);

#endif
