/* What `run` and `test` share: from options to a job, and around its launch. */
#ifndef COVLAP_CLI_JOB_H
#define COVLAP_CLI_JOB_H

#include "cli/options/arguments.h"
#include "run/job.h"

#define DEFAULT_TEST_DATA "coverage-data"

/* Fills the output, the root, --cases, --jobs and --repeat. The caller adds the launcher and the
 * notices, and passes the job to launch_repeats. */
bool job_from_arguments(const Arguments *arguments, const char *output, Job *job, Arena *arena,
                        Error *error);

#endif
