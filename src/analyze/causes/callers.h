/* Gives each gap the places that name its function. */
#ifndef COVLAP_ANALYZE_CAUSES_CALLERS_H
#define COVLAP_ANALYZE_CAUSES_CALLERS_H

#include "analyze/causes/links.h"

/* The first units are the coverage's files, linked. `first_gaps` has the index in GapList.found of
 * each one's first gap. */
void gaps_add_callers(GapList *list, const Coverage *coverage, const Units *units,
                      const size_t *first_gaps, Str root);

#endif
