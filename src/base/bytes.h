/* Reads little-endian numbers. Past the end they are 0, and `overrun` stays set. */
#ifndef COVLAP_BASE_BYTES_H
#define COVLAP_BASE_BYTES_H

#include <endian.h>

#include "base/str.h"

typedef struct {
    Str rest;
    bool overrun;
} Bytes;

/* `count` items of `size` bytes each. */
static inline Str bytes_take(Bytes *bytes, uint64_t count, size_t size) {
    if (count > bytes->rest.size / size) {
        bytes->overrun = true;
        bytes->rest = str_drop(bytes->rest, bytes->rest.size);
        return str_take(bytes->rest, 0);
    }
    Str taken = str_take(bytes->rest, (size_t)count * size);
    bytes->rest = str_drop(bytes->rest, taken.size);
    return taken;
}

/* Of up to 8 bytes. */
static inline uint64_t bytes_number(Bytes *bytes, size_t size) {
    uint64_t value = 0;
    Str taken = bytes_take(bytes, 1, size);
    if (taken.size == size)
        memcpy(&value, taken.data, size);
    return le64toh(value);
}

static inline uint64_t bytes_leb(Bytes *bytes) {
    uint64_t value = 0;
    bytes->overrun |= !str_take_varint(&bytes->rest, &value);
    return bytes->overrun ? 0 : value;
}

/* A count of things that take at least a byte each. */
static inline size_t bytes_count(Bytes *bytes) {
    uint64_t count = bytes_leb(bytes);
    bytes->overrun |= count > bytes->rest.size;
    return bytes->overrun ? 0 : (size_t)count;
}

/* To a multiple of 8 from `start`, or to the end. */
static inline void bytes_align(Bytes *bytes, const char *start) {
    bytes->rest = str_drop(bytes->rest, (size_t)(start - bytes->rest.data) & 7);
}

#endif
