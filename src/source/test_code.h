/* Tells the code of tests from the code that they test. */
#ifndef COVLAP_SOURCE_TEST_CODE_H
#define COVLAP_SOURCE_TEST_CODE_H

#include "model/coverage.h"
#include "model/source.h"

/* By the conventions of its language. The folders of an absolute name say nothing, since they lie
 * outside the project. */
bool is_conventional_test_file(Str name);

/* Appends the lines of a Rust file's #[cfg(test)] and #[test] items, ordered and disjoint. */
void rust_test_items(const SourceText *source, LineRanges *ranges);

/* Whether a Rust file has `mod MODULE;`, and whether only tests compile that. */
typedef enum { MODULE_ABSENT, MODULE_DECLARED, MODULE_FOR_TESTS } ModuleUse;
ModuleUse rust_module_use(const SourceText *source, Str module);

#endif
