/* Changes to freshly loaded coverage that lcov's tools make, and covlap's own commands do not. */
#ifndef COVLAP_MERGE_ADJUST_H
#define COVLAP_MERGE_ADJUST_H

#include "model/coverage.h"

/* Empties each file, and each test of a file, that has no line record. */
void coverage_clear_lineless(Coverage *coverage);

/* Takes the baseline's counts off those of the same lines, functions and arms, down to 0. Both use
 * one name pool. Counts per test stay as they are. */
void coverage_subtract(Coverage *coverage, const Coverage *baseline);

#endif
