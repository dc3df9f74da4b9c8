/* One output file from pieces that are rendered on several threads and written in order. Memory
 * holds a few pieces for each thread. */
#ifndef COVLAP_EMIT_ORDERED_OUTPUT_H
#define COVLAP_EMIT_ORDERED_OUTPUT_H

#include "base/buffer.h"
#include "base/parallel.h"

typedef void PieceRenderer(Buffer *out, const void *context, size_t piece);

/* `path` is as for output_open. */
bool ordered_output_write(const char *path, Workers workers, size_t pieces, PieceRenderer *render,
                          const void *context, Error *error);

#endif
