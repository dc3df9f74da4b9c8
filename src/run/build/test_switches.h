/* Which of a project's options switch its tests on, going by their names. */
#ifndef COVLAP_RUN_BUILD_TEST_SWITCHES_H
#define COVLAP_RUN_BUILD_TEST_SWITCHES_H

#include "base/str.h"

/* Only the surest kind that a project has should be set. */
typedef enum {
    SWITCH_NONE,    /* NETWORK_TESTS and DISABLE_TESTS too */
    SWITCH_FOREIGN, /* ZLIB_BUILD_TESTS, which may be a bundled library's */
    SWITCH_OWN,     /* tests, WITH_UNIT_TESTS; in a project cJSON, ENABLE_CJSON_TEST */
} TestSwitch;

/* `project` is its name, and may be empty. */
TestSwitch test_switch_of(Str option, Str project);

#endif
