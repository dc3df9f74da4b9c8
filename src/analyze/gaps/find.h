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
    NamePool *names;
    Str root;
} GapSearch;

/* Fills GapList.found, in which every uncovered line is in exactly one gap, and every gap has its
 * head. The rest of the list is for gaps_rank. */
void gaps_find(const GapSearch *search, GapList *list);

#endif
