/* Meson and Cargo start a test without saying its name, so it is looked up by its command. */
#ifndef COVLAP_RUN_BUILD_TEST_NAMES_H
#define COVLAP_RUN_BUILD_TEST_NAMES_H

#include "run/build/build.h"

/* Writes a script that takes a test's command, and gives it to the build's wrapper with the name
 * of the one among `named_tests` that it fits best. Returns its path, or NULL. */
const char *test_names_write_wrapper(Build *build);

#endif
