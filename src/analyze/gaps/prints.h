/* Fingerprints of source lines, by which accepted gaps know their code again. They depend on the
 * text and on where functions lie, never on counts. They are stored, so any change here needs a new
 * version of that format. */
#ifndef COVLAP_ANALYZE_GAPS_PRINTS_H
#define COVLAP_ANALYZE_GAPS_PRINTS_H

#include "model/accepted.h"

/* For each gap of GapList.found, a pin that has only its prints. Lines that merely close a block
 * have none, unless the gap holds nothing else. The caller frees the array. */
Pin *gaps_print(const GapList *list, SourceProvider sources, Arena *arena);

#endif
