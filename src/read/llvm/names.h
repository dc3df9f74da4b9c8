/* LLVM's lists of function and file names, which come in chunks that may be compressed. */
#ifndef COVLAP_READ_LLVM_NAMES_H
#define COVLAP_READ_LLVM_NAMES_H

#include "base/buffer.h"
#include "base/bytes.h"

typedef struct {
    Str stored;
    uint64_t size; /* once inflated; 0 if it is not compressed */
} NameChunk;

/* False at the end, or with `overrun` set. */
bool chunk_next(Bytes *bytes, NameChunk *chunk);
/* The text lies in the chunk or in the buffer. False if it is damaged. */
bool chunk_inflate(NameChunk chunk, Buffer *buffer, Str *text);

enum { NAME_SEPARATOR = 1 };

/* What profiles and mappings know a name by: the start of its MD5. */
uint64_t name_reference(Str name);

#endif
