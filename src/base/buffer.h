/* Growable bytes. A zeroed buffer is empty; set `size` to 0 to reuse one. */
#ifndef COVLAP_BASE_BUFFER_H
#define COVLAP_BASE_BUFFER_H

#include <stdarg.h>

#include "base/memory.h"
#include "base/str.h"

typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

/* Room for `extra` bytes and a NUL at the end. Write there, then add to `size`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->size <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* The text must not lie in the buffer itself. */
static inline void buffer_add(Buffer *buffer, Str text) {
    if (text.size > 0) {
        memcpy(buffer_reserve(buffer, text.size), text.data, text.size);
        buffer->size += text.size;
    }
}

/* For text that can be read a block past its end, and mostly fits in one. `out` has as much room to
 * spare. Returns the end of the text there. */
static inline char *put_in_blocks(char *out, Str text, size_t block) {
    memcpy(out, text.data, block);
    for (size_t at = block; __builtin_expect(at < text.size, 0); at += block)
        memcpy(out + at, text.data + at, block);
    return out + text.size;
}

static inline char *put_padded(char *out, Str text) {
    return put_in_blocks(out, text, TEXT_SLACK);
}

static inline void buffer_add_padded(Buffer *buffer, Str text) {
    if (text.size > 0) {
        char *next = buffer_reserve(buffer, text.size + TEXT_SLACK);
        buffer->size += text.size;
        put_padded(next, text);
    }
}

static inline void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, str_from(text));
}

static inline void buffer_add_byte(Buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

static inline Str buffer_str(const Buffer *buffer) {
    return (Str){buffer->data, buffer->size};
}

void buffer_add_repeated(Buffer *buffer, char byte, size_t count);
void buffer_add_u64(Buffer *buffer, uint64_t value);
/* With thousands separators: 41,000. */
void buffer_add_grouped(Buffer *buffer, uint64_t value);
/* The same, and then one of the two texts. */
void buffer_add_counted(Buffer *buffer, uint64_t count, const char *one, const char *many);
/* The shortest text that reads back as the same finite value. */
void buffer_add_real(Buffer *buffer, double value);
/* Without the % sign. It reads 0 or 100 only when it is exactly that. */
void buffer_add_rounded_percent(Buffer *buffer, double percent, int decimals);
/* The same, except that one decimal never rounds up to a multiple of 5, where thresholds lie: 74.97
 * reads 74.9. Every rate in covlap's own output goes through this. */
void buffer_add_percent(Buffer *buffer, double percent, int decimals);
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vformat(Buffer *buffer, const char *format,
                                                          va_list arguments);

/* The contents as a C string, valid until the buffer next changes. */
char *buffer_text(Buffer *buffer);
void buffer_free(Buffer *buffer);

#endif
