/* The environment variables that are part of a test. */
#ifndef COVLAP_RUN_VARIABLES_H
#define COVLAP_RUN_VARIABLES_H

#include "run/job.h"

/* Lists, by str_hash in hex, each NAME=VALUE that covlap gave the runner. They are no test's own.
 */
#define COMMON_VARIABLE "COVLAP_COMMON"

/* Those that the runner set for the test that this process is to run, in order, with a NUL after
 * each. What a shell set for one command looks like what it exported long before. So of its
 * variables only those count that the command names, and the rest are `others`. */
Str variables_of_test(const Job *job, Str *others, Arena *arena);

#endif
