/* Keeps the claim that a function is dead code to where it is certain. */
#ifndef COVLAP_ANALYZE_CAUSES_DEAD_H
#define COVLAP_ANALYZE_CAUSES_DEAD_H

#include "analyze/causes/links.h"

/* Clears GapNode.unnamed if the function's name occurs anywhere, linked or not, if a macro could
 * paste it together, or if some measured file could not be read. */
void gaps_confirm_unnamed(GapList *list, const Units *units);

#endif
