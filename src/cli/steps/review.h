/* Review memory: --accepted and --write-accepted. The steps run in this order. */
#ifndef COVLAP_CLI_STEPS_REVIEW_H
#define COVLAP_CLI_STEPS_REVIEW_H

#include "cli/run.h"
#include "model/accepted.h"
#include "model/dataset.h"

typedef struct {
    const char *path, *write_path; /* either may be NULL */
    Accepted accepted;             /* from `path` */
    Accepted overwritten;          /* from `write_path`, if that exists */
    Accepted next;                 /* what is to be written; it borrows from the other two */
} Review;

/* Free the review whatever the result. */
bool review_read(Run *run, Review *review);
/* Names the entries that no longer apply. `all` has the minor gaps too, and is not narrowed. */
void review_check(Run *run, Review *review, const Dataset *dataset, const GapList *all);
/* For --write-accepted: records the gaps, and the entries that still apply. */
bool review_write(Run *run, Review *review, const GapList *gaps);
void review_free(Review *review);

#endif
