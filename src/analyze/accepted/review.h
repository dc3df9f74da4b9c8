/* Holds today's gaps against those that were accepted earlier. */
#ifndef COVLAP_ANALYZE_ACCEPTED_REVIEW_H
#define COVLAP_ANALYZE_ACCEPTED_REVIEW_H

#include "analyze/accepted/fingerprint.h"
#include "base/notice.h"
#include "model/dataset.h"

/* Set the first five, and leave the rest zero. */
typedef struct {
    GapList *list;
    const Dataset *dataset;
    Str root;
    Notices *notices;
    bool of_all_runs; /* the list holds what any one of several runs left uncovered */
    Fingerprints today;
    Arena arena;
} Review;

/* Sets GapNode.accepted_by, and names the entries of the file `path` that no longer apply. */
void review_accept(Review *review, const Accepted *accepted, const char *path);

/* Fills an empty `next` with the listed gaps, and with what still applies of the `earlier` files,
 * from which it borrows. The first of them is `path`, which it is to replace. Each reason and
 * comment of that file that is lost is appended to `dropped`, as lines of the file. */
void review_record(Review *review, const Accepted *const earlier[2], const char *path,
                   Accepted *next, Buffer *dropped);

void review_free(Review *review);

#endif
