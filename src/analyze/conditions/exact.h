/* Unmet conditions from LLVM's data, whose regions and arms say where in a line they lie. */
#ifndef COVLAP_ANALYZE_CONDITIONS_EXACT_H
#define COVLAP_ANALYZE_CONDITIONS_EXACT_H

#include "analyze/conditions/unmet.h"

/* Why some code never ran. Without the condition's text it is unknown, as when a macro hides it. */
typedef struct {
    Condition condition;
    uint32_t guard_line;
    uint64_t key;    /* the same for all code that one way of one choice leads to */
    LineRange lines; /* with the next three: the arms that would have led there */
    uint32_t column, end_column, sense;
} Obstacle;

/* For code that starts at the token, and never ran. */
Obstacle obstacle_before(UnmetFinder *finder, uint32_t token);

/* As unmet_of_arm, for an arm with a column. */
Condition unmet_of_positioned_arm(UnmetFinder *finder, const BranchCount *arm);

#endif
