/* Runs one test with counters of its own, and stores them. */
#ifndef COVLAP_RUN_TEST_H
#define COVLAP_RUN_TEST_H

#include "run/job.h"
#include "run/store.h"

/* `test` is identified, and gets its counts and verdict. `launch` has the command before masking.
 */
bool test_run(const Job *job, Store *store, TestFile *test, Launch launch, Ending *ending,
              Arena *arena, Error *error);

/* Adds what lies in the test's private folder, and says why counts are missing. */
void test_collect(TestFile *test, const char *folder, Ending ending, Arena *arena);

#endif
