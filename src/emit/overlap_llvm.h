/* An overlap in the words and layout of `llvm-profdata overlap`, for scripts that read those. */
#ifndef COVLAP_EMIT_OVERLAP_LLVM_H
#define COVLAP_EMIT_OVERLAP_LLVM_H

#include "analyze/overlap/overlap.h"
#include "base/buffer.h"

/* The method must not be OVERLAP_TESTED, for which LLVM has no report. */
void overlap_write_llvm(Buffer *out, const Overlap *overlap, const OverlapSelection *selection);

#endif
