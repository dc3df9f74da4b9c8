/* The sink behind every reading: it gathers what many threads read into one dataset. */
#ifndef COVLAP_MERGE_COLLECTOR_H
#define COVLAP_MERGE_COLLECTOR_H

#include "merge/coverage_sum.h"
#include "merge/source_finder.h"

typedef struct {
    SourceFinder *finder;  /* NULL: relative paths stay as they are */
    CoverageSum *coverage; /* still to be assembled */
    Dataset *dataset;      /* gets the other kinds */
    pthread_mutex_t lock;  /* guards the dataset */
} Collector;

/* One input's way into a collector. */
typedef struct {
    Sink sink;
    Collector *collector;
    size_t input;
    const Name *default_test;
    const Name *folder;  /* absolute: where the input lies; may be NULL */
    uint64_t written;    /* for fragments that do not know when they were built; may be 0 */
    CoverageSum *staged; /* NULL: coverage goes straight in */
    Dataset held;        /* the other kinds always wait for intake_commit */
} Intake;

void collector_open(Collector *collector, Dataset *dataset, TestDetail detail);
/* Puts the kinds other than coverage in their final order. */
void collector_finish(Collector *collector);
void collector_close(Collector *collector);

/* With `revocable`, nothing arrives before intake_commit, at the cost of holding it all. */
Intake intake_open(Collector *collector, size_t input, const Name *default_test, bool revocable);
bool intake_commit(Intake *intake, Error *error);
void intake_close(Intake *intake);

#endif
