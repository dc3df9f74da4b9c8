/* Line counts from llvm-cov's segments, each of which sets the count from its position on. */
#ifndef COVLAP_READ_LLVM_COV_SEGMENTS_H
#define COVLAP_READ_LLVM_COV_SEGMENTS_H

#include "read/fields.h"

/* Reads one file's "segments" array and adds its lines. From LLVM 18 on, a line that begins with
 * skipped text still counts if code follows: that is `code_after_skipped`. */
void llvm_read_segments(Fields *fields, bool code_after_skipped, Records *records);

#endif
