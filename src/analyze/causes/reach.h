/* Which gaps lead to which: an uncalled function is reached from the gaps that call or pass it. */
#ifndef COVLAP_ANALYZE_CAUSES_REACH_H
#define COVLAP_ANALYZE_CAUSES_REACH_H

#include "model/cause.h"

typedef struct {
    uint32_t from, to;    /* indices into GapList.found */
    const Caller *caller; /* NULL if the two only belong together */
} Edge;

typedef struct {
    VECTOR(Edge) edges;
    Indices starts;     /* for each gap, its first edge; then their number */
    VECTOR(Edge) flood; /* by which the last flood came to each gap but its start, in that order */
} Reach;

Reach reach_build(const GapList *list);
void reach_free(Reach *reach);

/* Marks `start` and all that it leads to, breadth first, stopping at what is marked already. */
void reach_flood(Reach *reach, uint32_t start, bool *marked);

#endif
