/* Finds the gaps of a project, and ties them together by the calls in their code. */
#ifndef COVLAP_ANALYZE_CAUSES_FIND_H
#define COVLAP_ANALYZE_CAUSES_FIND_H

#include "analyze/gaps/find.h"
#include "model/cause.h"

/* Fills GapList.found, in which every gap has its node and its head. The rest of the list is for
 * gaps_rank. */
void causes_find(const GapSearch *search, GapList *list);

#endif
