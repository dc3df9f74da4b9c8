/* Turns one file's regions into line counts, as llvm-cov does. */
#ifndef COVLAP_READ_LLVM_LINES_H
#define COVLAP_READ_LLVM_LINES_H

#include "read/llvm/json/function.h"
#include "read/llvm/json/segments.h"

/* Reorders and rewrites the regions, in which a place and kind may repeat. Adds line records, and a
 * record for each region of code. Returns how many counts were negative. */
size_t regions_to_records(LlvmRegion *regions, size_t count, LineDeriver *deriver);

#endif
