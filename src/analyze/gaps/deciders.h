/* Finds the outcome that decides whether a run hits a line: one that was met in exactly the runs
 * that hit it, and from which the source leads there through steps that no other run took. */
#ifndef COVLAP_ANALYZE_GAPS_DECIDERS_H
#define COVLAP_ANALYZE_GAPS_DECIDERS_H

#include "analyze/gaps/arrival.h"

/* A hash of the runs that met the goal, like hash_runs. It matches no set if that is unknown. */
uint64_t hash_runs_that_met(const Outcomes *outcomes, Goal goal);
/* The arrivals have the hits of the runs that missed the line. `runs` is the hash of the others. */
Origin decider_of(Arrivals *missed, uint32_t line, uint64_t runs);

#endif
