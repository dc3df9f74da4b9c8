/* Finds the test code in one file of the coverage. */
#ifndef COVLAP_MERGE_TEST_CODE_H
#define COVLAP_MERGE_TEST_CODE_H

#include "merge/markers.h"
#include "merge/placement.h"

/* Fills the file's `test_code`, and under --exclude-test-code marks those lines. `source` is
 * scratch. Any thread may call it. */
void test_code_find(const Assembly *assembly, FileCoverage *file, SourceText *source,
                    LineMarks *marks);

#endif
