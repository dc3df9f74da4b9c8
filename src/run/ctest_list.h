/* The tests that CTest would run, from `ctest --show-only=json-v1`. */
#ifndef COVLAP_RUN_CTEST_LIST_H
#define COVLAP_RUN_CTEST_LIST_H

#include "read/test_data/format.h"

typedef struct {
    TestFile file;       /* its name, command, folder, source and fixtures, not yet masked */
    Str name;            /* as CTest has it */
    const char *program; /* as CTest found it; NULL if it did not */
    Str properties;      /* all of them, as text */
    Str depends;         /* a list of the tests that CTest runs before it */
    bool disabled;
    bool judged_as_whole; /* by its output, or by a status that is not just 0 or not */
    bool runs;            /* for the list's user */
} CTestTest;

typedef VECTOR(CTestTest) CTestTests;

bool ctest_list_read(const char *path, CTestTests *tests, Arena *arena, Error *error);

#endif
