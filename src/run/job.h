/* What `covlap run` and `covlap test` ask of this layer. */
#ifndef COVLAP_RUN_JOB_H
#define COVLAP_RUN_JOB_H

#include "base/notice.h"
#include "run/process.h"

/* What suites ran, added up. */
typedef struct {
    size_t tests;    /* that were stored or carried over */
    size_t measured; /* those with counts */
} SuiteTotals;

typedef struct Selection Selection; /* run/selection.h */

/* Everything is borrowed, and all paths are absolute. */
typedef struct {
    Launcher *launcher;
    Notices *notices;
    Selection *selection;
    const char *output;
    const char *root;
    const char *const *words; /* the command, or ctest's options; they end in NULL */
    const char *name;         /* of the test; may be NULL */
    bool cases;               /* store each case of a test program by itself */
    unsigned jobs;            /* how many cases run at once */
    uint64_t repeats;         /* 0 without --repeat */
    uint64_t repeat;          /* the one under way, from 1 */
    /* For a suite */
    const char *build;
    const Launch *settings;   /* its variables and streams go to CTest; may be NULL */
    const TextList *programs; /* the build's LLVM programs; NULL: all that lie in it */
    SuiteTotals *totals;      /* may be NULL */
    const char *suite;        /* the private folder that a suite shares with its tests */
} Job;

/* All of these fail if nothing could be run or stored, and set `ending` in any case. */
typedef bool JobLauncher(const Job *job, void *context, Ending *ending, Error *error);

/* Calls `launch` once, or for each repeat with that one's folder, which it makes. The output may be
 * relative here. The first failure gives the ending, and the runs after it still take place. */
bool launch_repeats(const Job *job, JobLauncher *launch, void *context, Ending *ending,
                    Error *error);

/* One command. Started by a suite's runner, it becomes a test of that suite. */
bool launch_test(const Job *job, Ending *ending, Error *error);
/* CTest, on job->build. */
bool launch_ctest(const Job *job, Ending *ending, Error *error);
/* Any other runner of job->build, which starts each test as `covlap run [--name NAME] -- COMMAND`.
 * If it is `whole`, the build's tests that did not run are deleted. What ran outside the tests is
 * stored as one more, named `others`, or with NULL dropped. */
bool launch_suite(const Job *job, const Launch *runner, bool whole, const char *others,
                  Ending *ending, Error *error);

/* Calls `visit` with each folder, and its number, in which an earlier run may have left the same
 * tests: the later repeats, and under --repeat the top folder, whose number is 0. */
typedef void OtherRunVisit(void *context, const char *folder, uint64_t repeat);
void job_each_other_run(const Job *job, OtherRunVisit *visit, void *context);

#endif
