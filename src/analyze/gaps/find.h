/* Finds the gaps of a project: in flow graphs where there are any, and else from the records. */
#ifndef COVLAP_ANALYZE_GAPS_FIND_H
#define COVLAP_ANALYZE_GAPS_FIND_H

#include "base/parallel.h"
#include "model/gap.h"
#include "model/source.h"

typedef struct {
    const Coverage *coverage;
    SourceProvider sources;
    Workers workers;
    bool minor; /* keep the minor gaps too, so that every uncovered line is in exactly one gap */
} GapSearch;

/* Fills an empty list, in order of file. No gap has a share of samples yet. */
void gaps_find(const GapSearch *search, GapList *list);

/* Puts the hottest functions first, then the most lines, then the order of the source. */
void gaps_rank(GapList *list);

#endif
