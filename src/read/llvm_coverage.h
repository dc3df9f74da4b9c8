/* Source-based coverage from LLVM's binary profiles, through llvm-profdata and llvm-cov. */
#ifndef COVLAP_READ_LLVM_COVERAGE_H
#define COVLAP_READ_LLVM_COVERAGE_H

#include "read/reader.h"

/* Reads the .profraw or .profdata in reading->input, from its start, as coverage of the programs
 * in ReadOptions.binaries. The input may be a pipe or gzipped. */
bool llvm_coverage_read_binary(Reading *reading, Error *error);

#endif
