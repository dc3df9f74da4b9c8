/* Adds up fragments by the path that their inputs spell. Any thread may add at any time. */
#ifndef COVLAP_MERGE_COVERAGE_SUM_H
#define COVLAP_MERGE_COVERAGE_SUM_H

#include <pthread.h>

#include "merge/record_sum.h"
#include "model/sink.h"

typedef struct {
    const Name *test;
    RecordSum sum;
} TestSum;

/* Where a file's records came from. */
enum {
    FROM_NOTES = 1,    /* straight from a compiler */
    FROM_COUNTERS = 2, /* likewise, and with hits */
    FROM_STALE_COUNTERS = 4,
    FROM_REPORT = 8,
    FROM_REPORT_WITH_BRANCHES = 16,
    FROM_TREE_WITH_COUNTERS = 32,
};

typedef struct {
    const Name *path;
    const char *omitted; /* why a reader left the file out, if one did */
    size_t first_input;  /* the lowest index of an input that names it */
    const Name *version;
    unsigned origins;
    uint64_t built;
    RecordSum total;
    VECTOR(TestSum) tests;
    Map test_by_name;
    pthread_mutex_t lock;
} FileSum;

typedef struct {
    TestDetail detail;
    VECTOR(FileSum *) files;
    Map file_by_path;
    VECTOR(const Name *) tests;
    Map test_by_name;
    pthread_mutex_t lock; /* guards the two lists, not the files */
} CoverageSum;

CoverageSum *coverage_sum_new(TestDetail detail);
void coverage_sum_free(CoverageSum *sum);

/* Takes the fragment's records. Its test must be named unless tests are ignored. */
void coverage_sum_add(CoverageSum *sum, Fragment *fragment, size_t input);
void coverage_sum_omit(CoverageSum *sum, const Name *path, const char *reason);
/* Takes the contents of `other`, which no other thread may be using. */
void coverage_sum_absorb(CoverageSum *sum, CoverageSum *other);
void file_sum_absorb(FileSum *file, FileSum *other);

/* Moves the records into `finished`, ordered. */
void file_sum_finish(FileSum *file, FileCoverage *finished);

#endif
