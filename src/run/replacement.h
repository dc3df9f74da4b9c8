/* Outside a suite, a test replaces its own earlier data and no other. */
#ifndef COVLAP_RUN_REPLACEMENT_H
#define COVLAP_RUN_REPLACEMENT_H

#include "read/test_data/format.h"
#include "run/job.h"

/* A default key leaves out secrets, the root, and variables that the command does not name. If a
 * test that has run differs from the stored one in such variables and in its counts, it gets a key
 * of its own, which it has from the start in later runs. Other doubts get a notice. */
void avoid_replacing_another(const Job *job, TestFile *test, Arena *arena);
void prefer_own_key(const Job *job, TestFile *test);
/* Cases keep their keys, so before one runs this only says that such variables differ. */
void notice_other_variables(const Job *job, const TestFile *test, Arena *arena);

/* Deletes the file of this name where earlier runs with other repeats stored it. */
void retire_other_runs(const Job *job, const char *file_name);
/* Deletes what version 1 stored for the job's test, perhaps under another name. */
void retire_version_1(const Job *job, Arena *arena);

#endif
