/* The whole-program figures of an overlap. Only those that mean something for its inputs appear. */
#ifndef COVLAP_ANALYZE_OVERLAP_FIGURES_H
#define COVLAP_ANALYZE_OVERLAP_FIGURES_H

#include "analyze/overlap/overlap.h"
#include "model/table.h"

/* The strings are static. */
typedef struct {
    const char *metric; /* part of the stable interface */
    const char *meaning;
    const char *headline; /* a short label, for the few that sum up the result; else NULL */
    bool is_percent;
    Cell value; /* null where it is not defined */
} OverlapFigure;

typedef VECTOR(OverlapFigure) OverlapFigures;

/* Replaces the list's contents. */
void overlap_figures(OverlapFigures *figures, const Overlap *overlap);

/* A sum of many fractions misses 1 by rounding alone; this makes it exactly 100. */
double overlap_percent(double fraction);

#endif
