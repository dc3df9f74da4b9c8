/* Gaps that someone has reviewed and chosen to leave. docs/gaps.md describes their file. */
#ifndef COVLAP_MODEL_ACCEPTED_H
#define COVLAP_MODEL_ACCEPTED_H

#include "model/gap.h"

#define ACCEPTED_TITLE "covlap accepted gaps, version"
#define ACCEPTED_LEGEND "# ID FILE: WHAT # REASON"
#define ACCEPTED_PINS_LEGEND "# The lines that were reviewed. covlap keeps these up."

enum { ACCEPTED_VERSION = 2, LINE_PRINT_DIGITS = 16 };

typedef struct AcceptedGap {
    char id[GAP_ID_DIGITS + 1];
    Str description; /* "FILE: KIND in FUNCTION", for people */
    Str reason;
    Str comments; /* the comment lines above it, each with its line end */
} AcceptedGap;

/* Two hashes of a source line, which edits disturb in different ways. */
typedef struct {
    uint32_t by_neighbours, by_place;
} LinePrint;

/* The code that a gap held when it was accepted. It counts while either entry is there. */
typedef struct {
    char id[GAP_ID_DIGITS + 1], head_id[GAP_ID_DIGITS + 1];
    const LinePrint *prints; /* the guard's, or zeros, and then each line's */
    size_t count;
} Pin;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(AcceptedGap) entries; /* ids are unique */
    VECTOR(Pin) pins;
    Str last_comments; /* those below the last entry */
    Map by_id;
    Arena arena; /* for the text and the prints */
} Accepted;

uint64_t gap_id_key(const char *id);
/* NULL if there is none. The entry moves when another is added. */
AcceptedGap *accepted_find(const Accepted *accepted, const char *id);
/* The same, but adds a blank entry if there is none. */
AcceptedGap *accepted_entry(Accepted *accepted, const char *id);
/* The entry by which a pin counts; NULL if it does not. */
AcceptedGap *accepted_owner(const Accepted *accepted, const Pin *pin);
/* The file that an entry's description names. */
Str accepted_file(const AcceptedGap *entry);
void accepted_free(Accepted *accepted);

#endif
