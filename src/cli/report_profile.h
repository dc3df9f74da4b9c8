/* The parts of a report that come from a sampled profile. */
#ifndef COVLAP_CLI_REPORT_PROFILE_H
#define COVLAP_CLI_REPORT_PROFILE_H

#include "cli/run.h"
#include "emit/site/site.h"
#include "model/profile_join.h"

/* Does nothing for a join without a profile. */
bool report_add_profile(Run *run, const ProfileJoin *join, Site *site);

#endif
