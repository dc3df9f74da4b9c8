/* Which arm of a switch belongs to which label. */
#ifndef COVLAP_ANALYZE_GAPS_LABELS_H
#define COVLAP_ANALYZE_GAPS_LABELS_H

#include "analyze/gaps/outcomes.h"

/* The arm that counts a switch's way to one label, or past all, and nothing else; or NULL. */
const BranchCount *arm_of_label(Outcomes *outcomes, Goal goal);
/* The label that an arm leads to; no goal if it is none, or that is unknown. */
Goal label_of_arm(Outcomes *outcomes, const BranchCount *arm);
/* GCC gives labels one arm if there is no code between them. */
bool label_may_share_arm(const Outcomes *outcomes, uint32_t step);

#endif
