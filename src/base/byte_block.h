/* Sixteen bytes, compared at once. Bytes from 128 on are negative.
 *
 *     unsigned line_ends = byte_block_bits(byte_block_at(text) == '\n');
 */
#ifndef COVLAP_BASE_BYTE_BLOCK_H
#define COVLAP_BASE_BYTE_BLOCK_H

#include <endian.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BYTE_BLOCK_SIZE = 16 };

typedef signed char ByteBlock __attribute__((vector_size(BYTE_BLOCK_SIZE)));

static inline ByteBlock byte_block_at(const void *bytes) {
    ByteBlock block;
    memcpy(&block, bytes, sizeof block);
    return block;
}

/* For bounds from 0 to 127. The sum moves the range to the lowest values, to save a comparison. */
static inline ByteBlock byte_block_within(ByteBlock bytes, char first, char last) {
    typedef unsigned char Wrapping __attribute__((vector_size(BYTE_BLOCK_SIZE)));
    return (ByteBlock)((Wrapping)bytes + (unsigned char)(128 - first)) <
           (signed char)(last - first - 127);
}

/* Bit N says whether a comparison held for byte N. */
static inline unsigned byte_block_bits(ByteBlock compared) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)compared);
#else
    const uint64_t high_bits = 0x8080808080808080, into_top_byte = 0x0002040810204081;
    uint64_t halves[2];
    memcpy(halves, &compared, sizeof halves);
    return (unsigned)((le64toh(halves[0]) & high_bits) * into_top_byte >> 56 |
                      (le64toh(halves[1]) & high_bits) * into_top_byte >> 56 << 8);
#endif
}

#endif
