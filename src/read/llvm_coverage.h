/* Source-based coverage from LLVM's binary profiles, through llvm-profdata and llvm-cov. */
#ifndef COVLAP_READ_LLVM_COVERAGE_H
#define COVLAP_READ_LLVM_COVERAGE_H

#include "read/reader.h"

/* Reads the .profraw or .profdata in reading->input, from its start, as coverage of the programs
 * in ReadOptions.binaries. The input may be a pipe or gzipped. */
bool llvm_coverage_read_binary(Reading *reading, Error *error);
/* The same for many files at once, which is faster and finds MC/DC pairs across runs. It does not
 * touch reading->input. */
bool llvm_coverage_read_profiles(Reading *reading, const TextList *paths, Error *error);

#endif
