/* Finds all bytes of one kind in a text at once, since a branch for each would mostly be
 * mispredicted. The result is a bitmap: bit N of word W stands for byte 64 * W + N.
 *
 *     ByteSet digits = byte_set_of("0123456789");
 *     byte_set_mark(&digits, text, bits);
 */
#ifndef COVLAP_BASE_BYTE_SET_H
#define COVLAP_BASE_BYTE_SET_H

#include "base/byte_block.h"
#include "base/number.h"
#include "base/str.h"

/* The bytes that one word of a bitmap stands for. */
enum { WINDOW_SIZE = 64 };

enum { MAX_BYTE_RANGES = 12 };

typedef struct {
    /* Bit H of row L says whether the byte 16 * H + L is in the set. */
    ByteBlock rows;
    bool has_high; /* the bytes from 128 on */
    bool by_rows;  /* the processor can look bytes up in them; else the ranges are compared */
    size_t range_count;
    struct {
        char first, last;
    } ranges[MAX_BYTE_RANGES];
} ByteSet;

/* Of the bytes listed, which make at most MAX_BYTE_RANGES ascending runs. "\x80" stands for all
 * from 128 on. */
ByteSet byte_set_of(const char *members);

static inline size_t window_count(size_t bytes) {
    return (bytes + WINDOW_SIZE - 1) / WINDOW_SIZE;
}

/* Writes window_count(text.size) words. The last window is read whole, but the bits past the end
 * of the text are 0. */
void byte_set_mark(const ByteSet *set, Str text, uint64_t *bits);

/* The bits of the window that starts at `start` which lie before `end`. Some do. */
static inline uint64_t window_bits(size_t start, size_t end) {
    return UINT64_MAX >> (WINDOW_SIZE - LESSER(end - start, (size_t)WINDOW_SIZE));
}

static inline void bitmap_set(uint64_t *bits, size_t at) {
    bits[at / WINDOW_SIZE] |= (uint64_t)1 << at % WINDOW_SIZE;
}

static inline void bitmap_flip(uint64_t *bits, size_t at) {
    bits[at / WINDOW_SIZE] ^= (uint64_t)1 << at % WINDOW_SIZE;
}

/* For a bitmap with the first and the last bit of each range flipped, word by word: the bits of the
 * ranges but their first. `open` starts as 0, and is all ones while a range goes on. */
static inline uint64_t bits_within(uint64_t flipped, uint64_t *open) {
    uint64_t sums = flipped;
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < WINDOW_SIZE; shift *= 2)
        sums ^= sums << shift;
    sums ^= *open;
    *open = -(sums >> (WINDOW_SIZE - 1));
    return sums ^ flipped;
}

#endif
