/* A run of many tests by a runner that starts covlap again for each. The processes meet in a
 * private folder, which a variable names. */
#ifndef COVLAP_RUN_SUITE_H
#define COVLAP_RUN_SUITE_H

#include "base/scratch.h"
#include "run/job.h"
#include "run/store.h"

#define SUITE_VARIABLE "COVLAP_SUITE"

/* For the process that starts the runner */

typedef struct {
    Job job; /* with `suite` set */
    Scratch scratch;
    TestFile record;
    uint64_t start; /* as a file's time */
    Ending ending;  /* of the runner */
} Suite;

/* What a finished run says about the stored tests of its build. */
typedef struct {
    bool whole;         /* no option selected tests */
    const char *others; /* see launch_suite */
    /* Optional: whether a test that did not run is deleted although the run was not whole. */
    bool (*is_gone)(void *context, const TestFile *test);
    /* Optional: the runner's verdict on a test that ran, in place of the exit status. */
    TestVerdict (*judge)(void *context, const TestFile *test);
    void *context;
} SuiteOutcome;

/* On failure there is nothing to close. */
bool suite_open(Suite *suite, const Job *job, Error *error);
/* Records the build, and marks the stored tests as those of an unfinished run. */
bool suite_begin(Suite *suite, Error *error);
/* Tells the test of this name what only the runner's list knows. It is identified already, and
 * `program` may be NULL. */
bool suite_expect(Suite *suite, const TestFile *test, const char *program, bool divisible,
                  Error *error);
bool suite_run(Suite *suite, const Launch *runner, Ending *ending, Error *error);
/* Stores the tests that were killed or left processes, and deletes what no longer counts. */
bool suite_finish(Suite *suite, const SuiteOutcome *outcome, Error *error);
void suite_close(Suite *suite);

/* For the process that runs one test: member.c */

/* If a suite's runner started this process, gives the job that suite's settings. */
bool suite_join(Job *job, Arena *arena);
/* Adds what suite_expect said of the test, if anything. */
bool suite_recall(const Job *job, TestFile *test, const char **program, bool *divisible,
                  Arena *arena);
/* `folder` is a test's own, in job->suite. While it exists, the suite will store the test with the
 * counts in it. */
bool suite_hand_over(const char *folder, const TestFile *test, Arena *arena, Error *error);
/* Stores a test, and adds its counts to those that it has had in this run already. */
bool suite_store(const Job *job, Store *store, TestFile *test, Arena *arena, Error *error);
/* Counts a test that was carried over as run. */
void suite_keep(const Job *job, uint64_t key);
bool suite_has_run(const Job *job, uint64_t key);
/* For those two: the key that says that the runner started covlap for a test of this name. */
static inline uint64_t started_key(Str name) {
    return key_extend(1, name);
}

/* The files in the private folder. */
#define SUITE_SETTINGS "settings"
#define SUITE_ENVIRONMENT "environment"
#define SUITE_HANDED_OVER "test"
bool suite_write_settings(const Job *job, Arena *arena, Error *error);

#endif
