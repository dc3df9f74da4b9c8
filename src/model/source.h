/* Source text, and the way that the layers above reach it without touching the disk themselves. */
#ifndef COVLAP_MODEL_SOURCE_H
#define COVLAP_MODEL_SOURCE_H

#include "base/buffer.h"
#include "base/name.h"
#include "base/vector.h"

/* A zeroed one is empty. It can be loaded again and again, reusing its memory. */
typedef struct {
    Buffer bytes;
    VECTOR(uint32_t) starts; /* the offset of each line, then of the end */
} SourceText;

/* Finds the lines of `bytes`. A byte-order mark is left out of the first. */
void source_index(SourceText *source);
size_t source_line_count(const SourceText *source);
/* Line 1 is the first. Without its line end; empty if there is no such line. */
Str source_line(const SourceText *source, uint32_t line);
void source_free(SourceText *source);

/* Both functions may be called from any thread. */
typedef struct {
    /* Loads and indexes a resolved path. False, with `source` empty, if it cannot or may not. */
    bool (*load)(void *context, const Name *path, SourceText *source);
    /* Resolves a path as an input spelled it, as coverage paths are. NULL if it is not found. */
    const Name *(*locate)(void *context, Str spelled);
    void *context;
} SourceProvider;

/* Lies in a compiler's or the system's include folders. Takes a normalised path. */
bool is_system_header(Str path);

#endif
