/* Holds today's gaps against those that were accepted earlier. */
#ifndef COVLAP_ANALYZE_ACCEPTED_REVIEW_H
#define COVLAP_ANALYZE_ACCEPTED_REVIEW_H

#include "base/notice.h"
#include "model/accepted.h"
#include "model/dataset.h"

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

/* Set the first five, and leave the rest zero. */
typedef struct {
    GapList *list;
    const Dataset *dataset;
    Str root;
    Notices *notices;
    bool of_all_runs; /* the list holds what any one of several runs left uncovered */
    Fingerprints today;
    Map omitted; /* the hashed names of the files that filters left out */
    Arena arena;
} Review;

/* Fills `today`; the functions below do that when they need it. */
void review_take_fingerprints(Review *review);

/* Sets GapNode.accepted_by, and names the entries of the file `path` that no longer apply. */
void review_accept(Review *review, const Accepted *accepted, const char *path);

/* Fills an empty `next` with the listed gaps, and with what still applies of the `earlier` files,
 * from which it borrows. The first of them is `path`, which it is to replace. Each reason and
 * comment of that file that is lost is appended to `dropped`, as lines of the file. */
void review_record(Review *review, const Accepted *const earlier[2], const char *path,
                   Accepted *next, Buffer *dropped);

void review_free(Review *review);

#endif
