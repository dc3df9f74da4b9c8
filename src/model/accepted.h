/* Gaps that someone has reviewed and chosen to leave. docs/gaps.md describes their file. */
#ifndef COVLAP_MODEL_ACCEPTED_H
#define COVLAP_MODEL_ACCEPTED_H

#include "model/cause.h"

#define ACCEPTED_TITLE "covlap accepted gaps, version"
#define ACCEPTED_LEGEND "# ID FILE: WHAT # REASON"
#define ACCEPTED_REVIEWED_LEGEND "# The lines that were reviewed. covlap keeps these up."

enum { ACCEPTED_VERSION = 2, FINGERPRINT_DIGITS = 16 };

typedef struct AcceptedGap {
    char id[GAP_ID_DIGITS + 1];
    Str description; /* "FILE: KIND in FUNCTION", for people */
    Str reason;
    Str comments; /* the comment lines above it, each with its line end */
} AcceptedGap;

/* Two hashes of a source line, which edits disturb in different ways. */
typedef struct {
    uint32_t by_neighbours, by_place;
} LineFingerprint;

/* The code that a gap held when it was accepted. It counts while either entry is there. */
typedef struct {
    char id[GAP_ID_DIGITS + 1], head_id[GAP_ID_DIGITS + 1];
    const LineFingerprint *fingerprints; /* the guard's, or zeros, and then each line's */
    size_t count;
} ReviewedCode;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(AcceptedGap) entries; /* ids are unique */
    VECTOR(ReviewedCode) reviewed;
    Str last_comments; /* those below the last entry */
    uint64_t version;
    Map by_id;
    Arena arena; /* for the text and the fingerprints */
} Accepted;

uint64_t gap_id_key(const char *id);
/* NULL if there is none. The entry moves when another is added. */
AcceptedGap *accepted_find(const Accepted *accepted, const char *id);
/* The same, but adds a blank entry if there is none. */
AcceptedGap *accepted_entry(Accepted *accepted, const char *id);
/* The entry by which reviewed code counts; NULL if it does not. */
AcceptedGap *accepted_owner(const Accepted *accepted, const ReviewedCode *code);
/* The file that an entry's description names. */
Str accepted_file(const AcceptedGap *entry);
/* Appends its lines of the file. */
void accepted_add_entry_text(Buffer *out, const AcceptedGap *entry);
void accepted_free(Accepted *accepted);

#endif
