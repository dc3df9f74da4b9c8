/* What decides each line that only some runs hit. It is the guard that the line has in the runs
 * that missed it, so its condition was met in none of those, and in each of the others. */
#ifndef COVLAP_ANALYZE_GAPS_UNSTEADY_H
#define COVLAP_ANALYZE_GAPS_UNSTEADY_H

#include "analyze/gaps/find.h"

/* A line, or an arm that only some runs took. */
typedef struct {
    Gap *gap;      /* in the runs that missed it. It has no id, and may lack its lines */
    uint64_t runs; /* a hash of which runs hit it */
    uint32_t line;
} UnsteadyPlace;

typedef VECTOR(UnsteadyPlace) UnsteadyPlaces;

typedef struct {
    UnsteadyPlaces lines; /* one for each of FileCoverage.unsteady */
    UnsteadyPlaces arms;  /* those that have a condition, in order of its statement's first line */
} UnsteadyFile;

/* Returns one for each file of the coverage. The caller frees the array and the vectors. The gaps
 * lie in the arenas, which start empty. */
UnsteadyFile *unsteady_guards(const GapSearch *search, Arenas *arenas);

#endif
