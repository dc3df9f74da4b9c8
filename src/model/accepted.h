/* Gaps that someone has reviewed and chosen to leave. docs/gaps.md describes their file. */
#ifndef COVLAP_MODEL_ACCEPTED_H
#define COVLAP_MODEL_ACCEPTED_H

#include "model/gap.h"

#define ACCEPTED_TITLE "covlap accepted gaps, version"
#define ACCEPTED_LEGEND "# ID FILE: WHAT # REASON"
enum { ACCEPTED_VERSION = 1 };

typedef struct {
    char id[GAP_ID_DIGITS + 1];
    Str description; /* "FILE: KIND in FUNCTION"; only the id decides which gap is meant */
    Str reason;
    Str comments; /* the comment lines above it, each with its line end */
} AcceptedGap;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(AcceptedGap) entries; /* ids are unique */
    Str last_comments;           /* those below the last entry */
    Map by_id;
    Arena arena; /* for the text */
} Accepted;

/* NULL if there is none. The entry moves when another is added. */
AcceptedGap *accepted_find(const Accepted *accepted, const char *id);
/* The same, but adds a blank entry if there is none. */
AcceptedGap *accepted_entry(Accepted *accepted, const char *id);
/* The file that an entry's description names. */
Str accepted_file(const AcceptedGap *entry);
void accepted_free(Accepted *accepted);

#endif
