/* What is known of a test that covlap ran, besides its counts. */
#ifndef COVLAP_MODEL_STORED_TEST_H
#define COVLAP_MODEL_STORED_TEST_H

#include "base/name.h"
#include "base/vector.h"

/* As its runner judged it. These numbers are stored. */
typedef enum {
    VERDICT_UNKNOWN = 0, /* in data of version 1 */
    VERDICT_PASSED = 1,
    VERDICT_FAILED = 2,
    VERDICT_KILLED = 3, /* it crashed, timed out or was interrupted */
} TestVerdict;

/* Any name but the first may be NULL. Secrets are masked in all of them. */
typedef struct {
    const Name *name;        /* as in Coverage.tests */
    const Name *command;     /* reruns just this test: words, each followed by a NUL */
    const Name *folder;      /* absolute: where the command ran */
    const Name *environment; /* what its runner set: NAME=VALUE, each followed by a NUL */
    const Name *source;      /* the file that defines the test */
    uint32_t line;           /* in that file; 0 if it is not known */
    TestVerdict verdict;
    bool masked;      /* so the command is not the one that ran */
    bool lost_counts; /* it may reach more than its counts show */
} StoredTest;

typedef VECTOR(StoredTest) StoredTests;

#endif
