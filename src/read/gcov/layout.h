/* What notes (.gcno) and counters (.gcda) have in common.
 *
 * Both are a header and then records: a tag word, a length word and a payload. A word has 32 bits,
 * in the target's byte order. Lengths count words up to GCC 11 and bytes from GCC 12, where strings
 * also lose their padding, so nothing is aligned. The version word names a layout, not a compiler:
 * clang borrows GCC's. */
#ifndef COVLAP_READ_GCOV_LAYOUT_H
#define COVLAP_READ_GCOV_LAYOUT_H

#include "base/str.h"

enum {
    MAGIC_NOTES = 0x67636e6f,
    MAGIC_COUNTERS = 0x67636461,
    TAG_FUNCTION = 0x01000000,
    TAG_BLOCKS = 0x01410000,
    TAG_ARCS = 0x01430000,
    TAG_LINES = 0x01450000,
    TAG_CONDITIONS = 0x01470000,
    TAG_ARC_COUNTERS = 0x01a10000,
    TAG_CONDITION_COUNTERS = 0x01b10000,
    WORD_BYTES = 4,
    COUNTER_BYTES = 8,
    RECORD_HEAD_BYTES = 8,
};

typedef struct {
    bool swapped; /* its byte order is not this machine's */
    uint32_t version, stamp;
    unsigned major, minor;
    unsigned unit;         /* bytes for each step of a length */
    unsigned header_bytes; /* that both kinds of file share */
} Layout;

/* False if `head` is too short or lacks the magic word. */
bool layout_read(Str head, uint32_t magic, Layout *layout);

/* Reads a payload. Past its end everything is zero or empty, and `overrun` is set. */
typedef struct {
    const char *at, *end;
    bool swapped, overrun;
    unsigned unit;
} Cursor;

static inline Cursor cursor_over(Str bytes, const Layout *layout) {
    const char *start = bytes.data ? bytes.data : "";
    return (Cursor){start, start + bytes.size, layout->swapped, false, layout->unit};
}

static inline size_t cursor_left(const Cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

static inline uint32_t word_at(const char *bytes, bool swapped) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return swapped ? __builtin_bswap32(word) : word;
}

static inline uint32_t cursor_word(Cursor *cursor) {
    if (cursor_left(cursor) < WORD_BYTES) {
        cursor->overrun = true;
        cursor->at = cursor->end;
        return 0;
    }
    cursor->at += WORD_BYTES;
    return word_at(cursor->at - WORD_BYTES, cursor->swapped);
}

static inline uint64_t cursor_counter(Cursor *cursor) {
    uint64_t low = cursor_word(cursor);
    return low | (uint64_t)cursor_word(cursor) << 32;
}

static inline Str cursor_bytes(Cursor *cursor, uint64_t size) {
    cursor->overrun |= size > cursor_left(cursor);
    Str bytes = {cursor->at, cursor->overrun ? 0 : (size_t)size};
    cursor->at = cursor->overrun ? cursor->end : cursor->at + bytes.size;
    return bytes;
}

/* Without its NUL and padding. A missing NUL counts as an overrun. */
static inline Str cursor_string(Cursor *cursor) {
    Str text = cursor_bytes(cursor, (uint64_t)cursor_word(cursor) * cursor->unit);
    cursor->overrun |= text.size > 0 && text.data[text.size - 1] != '\0';
    while (text.size > 0 && text.data[text.size - 1] == '\0')
        text.size--;
    return text;
}

#endif
