/* What a profile says about gaps and causes. */
#ifndef COVLAP_ANALYZE_CAUSES_SAMPLED_H
#define COVLAP_ANALYZE_CAUSES_SAMPLED_H

#include "model/cause.h"
#include "model/profile_join.h"

/* Each gap points at its cause. The join has a profile. */
void gaps_add_samples(GapList *list, const ProfileJoin *join);

#endif
