/* Joins a dataset's profile to its coverage, for every command that shows both. */
#ifndef COVLAP_CLI_STEPS_JOIN_H
#define COVLAP_CLI_STEPS_JOIN_H

#include "cli/run.h"
#include "model/profile_join.h"

/* Picks the event that --event names and joins it; fails if there is no such event. Notices say
 * what share of the samples matched. Without a profile the join is left zeroed. Either way, release
 * it with profile_join_free before the dataset. */
bool join_dataset(Run *run, const Dataset *dataset, ProfileJoin *join);
/* The same without notices about what did not match, for a command whose output lists that. */
bool join_quietly(Run *run, const Dataset *dataset, ProfileJoin *join);
/* The same as join_dataset for the profile of one input and the coverage of another. */
bool join_inputs(Run *run, const Profile *profile, const Coverage *coverage, ProfileJoin *join);
/* Only to find out where a compared run's samples lie. `linked` gives coverage, and may be NULL. */
ProfileJoin join_for_places(Run *run, const Profile *profile, const ProfileEvent *event,
                            const Dataset *linked);

#endif
