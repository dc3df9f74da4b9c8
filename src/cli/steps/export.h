/* The options that `merge` and `report --also` share. */
#ifndef COVLAP_CLI_STEPS_EXPORT_H
#define COVLAP_CLI_STEPS_EXPORT_H

#include "cli/run.h"
#include "emit/export.h"

/* An export to `path` (NULL or "-": standard output), as the options ask for it. */
Export export_from_options(const Run *run, const Dataset *dataset, const char *path);

#endif
