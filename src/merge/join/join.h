/* Matches sampled functions and lines to those of the coverage. */
#ifndef COVLAP_MERGE_JOIN_JOIN_H
#define COVLAP_MERGE_JOIN_JOIN_H

#include "model/profile_join.h"

/* The coverage may have no files. */
ProfileJoin join_profile(const Profile *profile, const ProfileEvent *event,
                         const Coverage *coverage, SourceProvider sources);

#endif
