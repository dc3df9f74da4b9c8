/* Finds the gaps of a project, and ties them together by the calls in their code. */
#ifndef COVLAP_ANALYZE_CAUSES_FIND_H
#define COVLAP_ANALYZE_CAUSES_FIND_H

#include "analyze/causes/links.h"
#include "analyze/gaps/find.h"

/* Fills GapList.found, in which every gap has its node and its head. The rest of the list is for
 * gaps_rank. */
void causes_find(const GapSearch *search, GapList *list);
/* The same, and fills an empty project, for explaining causes later. */
void causes_find_in_project(const GapSearch *search, GapList *list, Project *project);

#endif
