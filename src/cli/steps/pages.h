/* Sites, as the options ask for them. */
#ifndef COVLAP_CLI_STEPS_PAGES_H
#define COVLAP_CLI_STEPS_PAGES_H

#include "cli/run.h"
#include "emit/site/site.h"

/* `dataset` may be NULL:
 *
 *     SiteOptions options = pages_options(run, option_text(arguments, OPT_HTML, NULL), NULL);
 *     Site *site = site_open(&options, &run->error); */
SiteOptions pages_options(const Run *run, const char *output, const Dataset *dataset);

#endif
