/* Orders the listed gaps, and gathers them into causes. */
#ifndef COVLAP_ANALYZE_CAUSES_RANK_H
#define COVLAP_ANALYZE_CAUSES_RANK_H

#include "model/cause.h"
#include "model/profile_join.h"

/* Call it once, when the list is narrowed. Gaps go by their function's share of the samples, then
 * by lines. Causes go by the samples in their own code, then by their own lines, and a group
 * stays together. Defensive causes come last but for those in test code. */
void gaps_rank(GapList *list, const Coverage *coverage, const ProfileJoin *join);

#endif
