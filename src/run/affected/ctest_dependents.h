/* CTest's tests that cannot be left out one without the other. */
#ifndef COVLAP_RUN_AFFECTED_CTEST_DEPENDENTS_H
#define COVLAP_RUN_AFFECTED_CTEST_DEPENDENTS_H

#include "run/ctest_list.h"
#include "run/job.h"

/* Sets `runs` for the tests that depend on an affected one, and for those that a running one needs.
 */
void ctest_add_dependent_tests(const Job *job, CTestTests *tests);

#endif
