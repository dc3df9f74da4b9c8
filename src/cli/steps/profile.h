/* A dataset's profile as the options ask to see it, for `profile` and `report`. */
#ifndef COVLAP_CLI_STEPS_PROFILE_H
#define COVLAP_CLI_STEPS_PROFILE_H

#include "analyze/profile/call_view.h"
#include "cli/run.h"

/* Reads --focus, --ignore, --threads and --duration. The join must have a profile. Only a view that
 * was built needs call_view_free. */
bool profile_view_build(Run *run, const ProfileJoin *join, CallView *view);

#endif
