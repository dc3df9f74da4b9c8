/* Why control never got to a place, by the flow of the source text. Records show which steps did
 * not run, and each of those takes its origin from the ways that lead to it. */
#ifndef COVLAP_ANALYZE_GAPS_ARRIVAL_H
#define COVLAP_ANALYZE_GAPS_ARRIVAL_H

#include "analyze/gaps/outcomes.h"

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
/* The arm that LLVM has for a label of a switch; NULL if there is none. */
const BranchCount *label_arm(const Outcomes *outcomes, uint32_t step);

static inline bool origins_are_equal(Origin a, Origin b) {
    return a.step == b.step && a.goal.term == b.goal.term && a.goal.value == b.goal.value &&
           a.goal.label == b.goal.label && a.several == b.several;
}

#endif
