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

/* Work on a source takes several times its size. So the largest files come first, and above this
 * size a thread gives that memory back, for what the other files leave behind. */
enum { MAX_KEPT_SOURCE_BYTES = 512 << 10 };

/* Readable bytes after the text, so that any line can be read in blocks. */
enum { SOURCE_SLACK = 80 };

/* Finds the lines of `bytes`. A byte-order mark is left out of the first. */
void source_index(SourceText *source);
static inline size_t source_line_count(const SourceText *source) {
    return source->starts.count > 0 ? source->starts.count - 1 : 0;
}
/* Line 1 is the first. Without its line end; empty if there is no such line. */
static inline Str source_line(const SourceText *source, uint32_t line) {
    if (line == 0 || line > source_line_count(source) || source->bytes.data == NULL)
        return STR("");
    const uint32_t *starts = source->starts.items;
    Str text = {source->bytes.data + starts[line - 1], starts[line] - starts[line - 1]};
    text.size -= text.size > 0 && text.data[text.size - 1] == '\n';
    text.size -= text.size > 0 && text.data[text.size - 1] == '\r';
    return text;
}
/* The text from the start of that line on; empty if there is no such line. */
static inline Str source_from(const SourceText *source, uint32_t line) {
    return line - 1 < source_line_count(source)
               ? str_drop(buffer_str(&source->bytes), source->starts.items[line - 1])
               : STR("");
}
void source_free(SourceText *source);

/* All may be called from any thread. */
typedef struct {
    /* Loads and indexes a resolved path. False, with `source` empty, if it cannot or may not. */
    bool (*load)(void *context, const Name *path, SourceText *source);
    /* Resolves a path as an input spelled it, as coverage paths are. NULL if it is not found. */
    const Name *(*locate)(void *context, Str spelled);
    /* The project's header that an #include in that folder names. NULL if there is none. */
    const Name *(*find_header)(void *context, Str folder, Str name);
    void *context;
} SourceProvider;

/* Lies in a compiler's or the system's include folders, or among Rust's own or downloaded crates.
 * Takes a normalised path. */
bool is_system_header(Str path);

#endif
