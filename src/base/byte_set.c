#include "base/byte_set.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

ByteSet byte_set_of(const char *members) {
    ByteSet set = {0};
    unsigned char rows[BYTE_BLOCK_SIZE] = {0};
    for (const char *at = members; *at != '\0'; at++) {
        unsigned byte = (unsigned char)*at;
        set.has_high |= byte >= 128;
        if (byte >= 128)
            continue;
        rows[byte % 16] |= (unsigned char)(1U << byte / 16);
        if (at == members || at[-1] + 1 != *at)
            set.ranges[set.range_count++].first = *at;
        set.ranges[set.range_count - 1].last = *at;
    }
    set.rows = byte_block_at(rows);
#ifdef __x86_64__
    set.by_rows = __builtin_cpu_supports("avx2");
#endif
    return set;
}

#ifdef __x86_64__
/* It looks 32 bytes up in the rows at once, and finds nothing for those from 128 on. */
__attribute__((target("avx2"))) static void mark_by_rows(const ByteSet *set, Str text,
                                                         uint64_t *bits) {
    const __m256i rows =
        _mm256_broadcastsi128_si256((__m128i)(set->has_high ? ~set->rows : set->rows));
    const __m256i row_bits = _mm256_set1_epi64x((long long)0x8040201008040201);
    const uint64_t flip = set->has_high ? 0 : UINT64_MAX;
    for (size_t at = 0; at < text.size; at += WINDOW_SIZE) {
        uint64_t as_high = 0;
#pragma GCC unroll 2
        for (size_t half = 0; half < WINDOW_SIZE; half += sizeof rows) {
            __m256i bytes = _mm256_loadu_si256((const void *)(text.data + at + half));
            __m256i upper = _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(15);
            __m256i differs =
                _mm256_shuffle_epi8(rows, bytes) & _mm256_shuffle_epi8(row_bits, upper);
            as_high |=
                (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(differs, (__m256i){0}))
                << half;
        }
        *bits++ = as_high ^ flip;
    }
}
#endif

static void mark_by_ranges(const ByteSet *set, Str text, uint64_t *bits) {
    enum { BLOCKS = WINDOW_SIZE / BYTE_BLOCK_SIZE };
    for (size_t at = 0; at < text.size; at += WINDOW_SIZE) {
        ByteBlock bytes[BLOCKS], found[BLOCKS];
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCKS; i++) {
            bytes[i] = byte_block_at(text.data + at + i * BYTE_BLOCK_SIZE);
            found[i] = set->has_high ? bytes[i] < 0 : (ByteBlock){0};
        }
        for (size_t k = 0; k < set->range_count; k++)
#pragma GCC unroll 4
            for (size_t i = 0; i < BLOCKS; i++)
                found[i] |= byte_block_within(bytes[i], set->ranges[k].first, set->ranges[k].last);
        uint64_t window = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCKS; i++)
            window |= (uint64_t)byte_block_bits(found[i]) << i * BYTE_BLOCK_SIZE;
        *bits++ = window;
    }
}

void byte_set_mark(const ByteSet *set, Str text, uint64_t *bits) {
    void (*mark)(const ByteSet *, Str, uint64_t *) = mark_by_ranges;
#ifdef __x86_64__
    mark = set->by_rows ? mark_by_rows : mark;
#endif
    mark(set, text, bits);
    if (text.size % WINDOW_SIZE != 0)
        bits[text.size / WINDOW_SIZE] &= ((uint64_t)1 << text.size % WINDOW_SIZE) - 1;
}
