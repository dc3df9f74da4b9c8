/* Whether a recording's line numbers still hold. It is often of an older build than the source, and
 * other code may now stand on the lines that were hot then. */
#ifndef COVLAP_MERGE_JOIN_DRIFT_H
#define COVLAP_MERGE_JOIN_DRIFT_H

#include "merge/join/places.h"

/* Moves the places of functions that have only moved, and clears those of edited ones. `chosen` has
 * an entry for each sampled function; one that only its lines chose is cleared with them. */
void follow_edits(ProfileJoin *join, PlaceFinder *finder, Candidate *chosen);

#endif
