/* Which gaps lead to which: an uncalled function is reached from the gaps that call or pass it. */
#ifndef COVLAP_ANALYZE_CAUSES_REACH_H
#define COVLAP_ANALYZE_CAUSES_REACH_H

#include "base/parallel.h"
#include "model/cause.h"

typedef struct {
    uint32_t from, to;    /* indices into GapList.found */
    const Caller *caller; /* NULL if the two only belong together */
} Edge;

typedef struct {
    VECTOR(Edge) edges;
    VECTOR(size_t) starts; /* for each gap, its first edge; then their number */
} Reach;

/* Fills a zeroed one. */
void reach_build(Reach *reach, const GapList *list);
void reach_free(Reach *reach);

/* Marks `start` and all that it leads to, stopping at what is marked already. */
void reach_flood(const Reach *reach, uint32_t start, bool *marked);

/* Gives every gap its head, and its place in the tree below that. */
void gaps_find_heads(GapList *list, Workers workers);

#endif
