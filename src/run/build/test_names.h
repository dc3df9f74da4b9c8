/* Meson and Cargo start a test without saying its name, so it is looked up by its command. */
#ifndef COVLAP_RUN_BUILD_TEST_NAMES_H
#define COVLAP_RUN_BUILD_TEST_NAMES_H

#include "run/build/build.h"

/* Leaves `named_tests` in the build's folder. */
bool test_names_write(Build *build);
/* For a member of a suite: names the job after the test that its command fits best, if any. False
 * if that test is to run without covlap. */
bool test_names_find(Job *job, Arena *arena);

#endif
