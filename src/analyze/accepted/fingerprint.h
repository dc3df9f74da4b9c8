/* Fingerprints of source lines, by which accepted gaps know their code again. They depend on the
 * text and on where functions lie, never on counts. They are stored, so any change here needs a new
 * version of that format. */
#ifndef COVLAP_ANALYZE_ACCEPTED_FINGERPRINT_H
#define COVLAP_ANALYZE_ACCEPTED_FINGERPRINT_H

#include "model/accepted.h"

/* One of today's gaps. Lines that merely close a block are left out, unless it holds nothing else.
 */
typedef struct {
    ReviewedCode code; /* without ids */
    bool under_guard;  /* its first line is indented under its guard's */
    bool has_twin;     /* its function has other lines like its guard's and its first */
} GapCode;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(GapCode) gaps;          /* for each of GapList.found */
    VECTOR(LineFingerprint) lines; /* every line of their files */
} Fingerprints;

void fingerprints_take(Fingerprints *taken, const GapList *list, SourceProvider sources,
                       Arena *arena);
void fingerprints_free(Fingerprints *taken);

#endif
