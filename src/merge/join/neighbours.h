/* Tells apart static functions of one name by the company that they keep. */
#ifndef COVLAP_MERGE_JOIN_NEIGHBOURS_H
#define COVLAP_MERGE_JOIN_NEIGHBOURS_H

#include "merge/join/candidates.h"

/* Matches an ambiguous function if several of its direct callers and callees lie in the file of one
 * candidate, and none in that of another. `chosen` has an entry for each sampled function. */
void match_by_neighbours(ProfileJoin *join, CandidateIndex *index, Candidate *chosen);

#endif
