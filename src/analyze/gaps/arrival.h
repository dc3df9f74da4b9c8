/* Why control never got to a place, by the flow of the source text. Records show which steps did
 * not run, and each of those takes its origin from the ways that lead to it. */
#ifndef COVLAP_ANALYZE_GAPS_ARRIVAL_H
#define COVLAP_ANALYZE_GAPS_ARRIVAL_H

#include "analyze/gaps/labels.h"

/* A zeroed one is unknown. */
typedef struct {
    Goal goal;     /* an outcome that never came about */
    uint32_t step; /* 1 + the index of its step; without a goal, of a call or macro that ran */
    bool several;  /* other ways lead there too */
    bool shared;   /* ...from other lines */
} Origin;

#define NO_ORIGIN ((Origin){.step = 0})

typedef struct {
    Origin origin; /* why it did not run, or why it would not have, if that is unknown */
    Answer ran;
    bool may_stop; /* it has a call or macro with code, which need not return */
} Arrival;

/* Set the first two, and empty `of_step` whenever what they hold changes. */
typedef struct {
    Outcomes *outcomes;
    Hits hits;
    VECTOR(Arrival) of_step;
    TokenRange skipped; /* the last operands found not to have been evaluated, and why */
    Goal skipped_by;
} Arrivals;

/* For code that starts at the token and never ran. */
Origin origin_of(Arrivals *arrivals, uint32_t token);
/* Tries the outcomes that lead there through steps that did not run, the nearest first, until one
 * is accepted. */
Origin origin_search(Arrivals *arrivals, uint32_t token, bool (*accept)(void *context, Goal goal),
                     void *context);
/* Whether the hits show that a goal was met. */
Answer goal_was_met(Outcomes *outcomes, const Hits *hits, Goal goal);

static inline bool origins_are_equal(Origin a, Origin b) {
    return a.step == b.step && a.goal.term == b.goal.term && a.goal.value == b.goal.value &&
           a.goal.label == b.goal.label && a.several == b.several;
}

#endif
