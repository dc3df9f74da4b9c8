/* Fingerprints of source lines, by which accepted gaps know their code again. They depend on the
 * text and on where functions lie, never on counts. They are stored, so any change here needs a new
 * version of that format. */
#ifndef COVLAP_ANALYZE_ACCEPTED_FINGERPRINT_H
#define COVLAP_ANALYZE_ACCEPTED_FINGERPRINT_H

#include "model/accepted.h"

/* For each gap of GapList.found, its code, with fingerprints but no ids. Lines that merely close a
 * block have none, unless the gap holds nothing else. The caller frees the array. */
ReviewedCode *gaps_fingerprint(const GapList *list, SourceProvider sources, Arena *arena);

#endif
