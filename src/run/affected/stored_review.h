/* Reviews the stored tests of one folder, each once, and carries over those that can stay. That is
 * right whether or not this run selects them. */
#ifndef COVLAP_RUN_AFFECTED_STORED_REVIEW_H
#define COVLAP_RUN_AFFECTED_STORED_REVIEW_H

#include "base/vector.h"
#include "run/affected/present.h"

typedef struct {
    const char *path;
    const char *reason; /* why it must run, whatever its command is now; NULL: it is carried over */
    uint64_t definition; /* 0 if that is not known */
    uint64_t other_variables, flags;
} ReviewedTest;

/* Set the first three. It only reads if the present's two folders differ, as in a dry run. */
typedef struct {
    Present *present;
    const TextList *ignored_changes;
    const Job *job; /* for its root and build */
    VECTOR(ReviewedTest) tests;
    Map by_path, prefixes;
    struct Reviewer *reviewers;
    Arena arena;
} StoredReview;

/* Reviews, on several threads, the files whose paths start so. */
void stored_review_ahead(StoredReview *review, Str prefix);
ReviewedTest stored_review_test(StoredReview *review, const char *path);
void stored_review_free(StoredReview *review);

#endif
