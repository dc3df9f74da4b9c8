/* Runs each case of a test program as a test of its own. */
#ifndef COVLAP_RUN_CASES_H
#define COVLAP_RUN_CASES_H

#include "read/test_data/format.h"
#include "run/frameworks/framework.h"
#include "run/job.h"

/* Asks the command's program for its cases, if it is of a known framework. False if it has to run
 * as one test; else close the query afterwards. With `divisible` false, one case is the most. */
bool cases_find(const Job *job, Launch launch, bool divisible, CaseQuery *query);
void cases_close(CaseQuery *query);

/* `whole` is the identified test that the program would be without --cases, and `decided` says
 * that test_must_run has been asked about that. The ending is that of the first case that failed.
 */
bool cases_run(const Job *job, const TestFile *whole, Launch launch, bool decided, CaseQuery *query,
               Ending *ending, Error *error);

/* Deletes the stored cases of a test outside a suite, which has now run as one. */
void cases_retire(const Job *job, const TestFile *whole);

#endif
