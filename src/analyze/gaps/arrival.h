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
    /* Whatever gets there meets the goal, or goes to one of so many labels that follow the goal's.
     */
    bool is_needed;
    uint32_t more_labels;
} Origin;

#define NO_ORIGIN ((Origin){.step = 0})

typedef struct {
    Origin origin; /* why it did not run, or why it would not have, if that is unknown */
    Answer ran;
    bool may_stop; /* it has a call or macro with code, which need not return */
    bool is_dead;  /* it is a brace or jump that no way leads to */
} Arrival;

/* A zeroed one is empty. */
typedef struct {
    Outcomes outcomes;
    Hits hits;
    VECTOR(Arrival) of_step;
    TokenRange skipped; /* the last operands found not to have been evaluated, and why */
    Goal skipped_by;
} Arrivals;

/* Starts afresh with other hits of the file that `outcomes` was started with. */
void arrivals_start(Arrivals *arrivals, const uint64_t *row);
/* Adds the lines of functions whose regions contradict their flow to Outcomes.miscounted. */
void arrivals_find_miscounts(Arrivals *arrivals);
void arrivals_free(Arrivals *arrivals);

/* For code that starts at the token and never ran. */
Origin origin_of(Arrivals *arrivals, uint32_t token);
Arrival arrival_at(Arrivals *arrivals, uint32_t step);
/* For a way out of a head, into the step `target`. */
Goal goal_of_way(Outcomes *outcomes, const Way *way, uint32_t target);

/* A hash of the runs that met the goal, like hash_runs. It matches no set if that is unknown. */
uint64_t hash_runs_that_met(const Outcomes *outcomes, Goal goal);
/* The arrivals have the hits of the runs that missed the line. `runs` is the hash of the others. */
Origin decider_of(Arrivals *missed, uint32_t line, uint64_t runs);

static inline bool origins_are_equal(Origin a, Origin b) {
    return a.step == b.step && a.goal.term == b.goal.term && a.goal.value == b.goal.value &&
           a.several == b.several;
}

#endif
