/* Compiler notes with counters that were stored by test. */
#ifndef COVLAP_READ_GCOV_NATIVE_H
#define COVLAP_READ_GCOV_NATIVE_H

#include "read/reader.h"

typedef struct {
    const Name *test;
    Str packed; /* read/gcov/packed.h; whole */
} TestCounters;

typedef VECTOR(TestCounters) TestCounterList;

/* Parses the reading's notes once, and gives the sink the total and each test's part. `original` is
 * where the compiler put them. Without tests the object never ran. */
bool gcno_read_tests(Reading *reading, const Name *original, const TestCounterList *tests,
                     Error *error);

#endif
