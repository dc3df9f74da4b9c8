/* The one place that decides whether a test runs. */
#ifndef COVLAP_RUN_SELECTION_H
#define COVLAP_RUN_SELECTION_H

#include "read/test_data/format.h"
#include "run/job.h"

/* `test` is as test_identify left it, without counts; its stored data, if any, lies at
 * test_file_path(job->output, test). False means that this data has been carried over, and stands
 * for a run that passed. It is asked for each lone test and each case, and before CTest starts for
 * each of its tests; one that is carried over still runs if a fixture requires that. */
bool test_must_run(const Job *job, const TestFile *test);

#endif
