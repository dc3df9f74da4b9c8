/* The two things that `covlap run` launches: one test, or CTest, which launches it again for each.
 */
#ifndef COVLAP_RUN_LAUNCH_H
#define COVLAP_RUN_LAUNCH_H

#include "base/notice.h"
#include "run/process.h"

typedef struct {
    Launcher *launcher;
    const char *output;       /* absolute */
    const char *const *words; /* the command, or ctest's options; they end in NULL */
    const char *name;         /* of the test; may be NULL */
    const char *build;        /* absolute; for CTest */
    Notices *notices;
} Job;

/* CTest hands these on to the launcher of each test: the build, and a folder that outlives it. */
#define CTEST_BUILD_VARIABLE "COVLAP_CTEST_BUILD"
#define CTEST_SCRATCH_VARIABLE "COVLAP_CTEST_SCRATCH"
/* In a test's own folder there: its file, as it stands until the test has ended. */
#define UNFINISHED_TEST "test"

/* Both fail if nothing could be run or stored, and set `ending` in any case. */
bool launch_test(const Job *job, Ending *ending, Error *error);
bool launch_ctest(const Job *job, Ending *ending, Error *error);

#endif
