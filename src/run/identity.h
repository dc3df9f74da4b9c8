/* What a test is called, and what tells it from every other test, here and in another checkout. */
#ifndef COVLAP_RUN_IDENTITY_H
#define COVLAP_RUN_IDENTITY_H

#include "read/test_data/format.h"
#include "run/job.h"

/* Words that end in NULL as a list, and back. */
Str list_from_words(const char *const *words, Arena *arena);
const char **words_from_list(Str list, Arena *arena);
Str list_join(Str first, Str second, Arena *arena);

/* Fills in the command, folder and variables of the test that this process is to run. */
void test_describe_own(const Job *job, TestFile *test, Arena *arena);

/* Takes a test with its command, folder and variables, and perhaps a name. It masks them, and
 * fills in the rest: the default name, the key, the definition, the root and the build. The
 * definition also covers `properties`. */
void test_identify(const Job *job, TestFile *test, Str properties, Arena *arena);

/* What stands between the name of a test program and that of a case. */
#define CASE_SEPARATOR ": "
/* The name without that of a case. */
Str runner_name(const TestFile *test);

/* The same key for the same build of another checkout. */
uint64_t build_key(Str root, Str build);

/* Where version 1 would have stored the test that this process is to run. */
const char *test_path_in_version_1(const Job *job, const char *output, Arena *arena);

#endif
