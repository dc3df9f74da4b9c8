/* Whatever options, presets and dashboard files lead CTest to a build, it reads that build's
 * CTestTestfile.cmake. For the time of a run, that file starts with a line that includes a script
 * of covlap's, and does nothing outside a suite. CTestCustom.cmake, if there is one, ends with
 * another. */
#ifndef COVLAP_RUN_CTEST_HOOK_H
#define COVLAP_RUN_CTEST_HOOK_H

#include "run/suite.h"

/* The script writes the names of all tests to this file of the suite, a line each. */
#define CTEST_NAMES "names"
/* With this variable, it puts that program before each command. */
#define CTEST_LAUNCHER_VARIABLE "COVLAP_CTEST_LAUNCHER"

typedef struct {
    const char *path, *custom_path;
    int lock; /* shared with other runs on the same build */
} CTestHook;

/* On failure there is nothing to remove. */
bool ctest_hook_install(CTestHook *hook, Suite *suite, const char *folder, Error *error);
/* From now on CTest does not see the tests of this name. */
bool ctest_hook_hide(Suite *suite, Str name, Error *error);
void ctest_hook_remove(CTestHook *hook);

#endif
