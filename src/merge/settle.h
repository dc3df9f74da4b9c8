/* What can be decided about a file's records only once every input is in. */
#ifndef COVLAP_MERGE_SETTLE_H
#define COVLAP_MERGE_SETTLE_H

#include "model/coverage.h"

/* Numbers the arms that were added up by position, as llvm-cov's tracefiles do. */
void number_positioned_arms(FileCoverage *file);
/* Makes one function, with the first name, of those that have several. LLVM names a header's static
 * function after each unit that includes it. Cargo builds a crate several times, and each build has
 * its own hash in every name. A generic function's placeholder joins one of its instances. */
void join_twin_functions(FileCoverage *file);

#endif
