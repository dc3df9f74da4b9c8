/* Matches sampled functions and lines to those of the coverage. */
#ifndef COVLAP_MERGE_JOIN_JOIN_H
#define COVLAP_MERGE_JOIN_JOIN_H

#include "model/profile_join.h"

/* `event` is one of the dataset's profile. The dataset may have no coverage. */
ProfileJoin join_profile(const Dataset *dataset, const ProfileEvent *event);

#endif
