/* The test to copy for a gap: of those that evaluate its guard, the one that covers fewest lines.
 * One that passed comes before one that failed. */
#ifndef COVLAP_ANALYZE_GAPS_NEAREST_H
#define COVLAP_ANALYZE_GAPS_NEAREST_H

#include "model/gap.h"

typedef struct {
    Map costs; /* of each test, by name: the lower the better */
    Map known; /* by evidence, since a switch's is large and its gaps share it */
} NearestTests;

void nearest_tests_start(NearestTests *tests, const Coverage *coverage);
/* NULL if no test is known to evaluate it. */
const Name *nearest_test(NearestTests *tests, const Guard *guard);
void nearest_tests_free(NearestTests *tests);

#endif
