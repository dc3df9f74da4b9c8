/* Arithmetic on counts. */
#ifndef COVLAP_BASE_NUMBER_H
#define COVLAP_BASE_NUMBER_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* -1, 0 or 1, for comparison functions. */
#define ORDER_OF(a, b) ((a) < (b) ? -1 : (a) > (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    uint64_t sum = a + b;
    return sum < a ? UINT64_MAX : sum;
}

/* 0 when the whole is 0, so that no NaN arises, and 100 only when the part is all of it. */
static inline double percent_of(uint64_t part, uint64_t whole) {
    const double just_under_100 = 100 - 0x1p-46;
    if (whole == 0 || part == whole)
        return whole == 0 ? 0 : 100;
    double percent = 100.0 * (double)part / (double)whole;
    return part < whole ? LESSER(percent, just_under_100) : percent;
}

enum { U64_DIGITS = 20 };

/* The eight digits of a number below 10^8, the first in the lowest byte. Each step halves every
 * group of digits at once. */
static inline uint64_t eight_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

/* Writes decimal digits without a NUL, and returns their end. There is room for U64_DIGITS. */
static inline char *put_u64(char *out, uint64_t value) {
    enum { EIGHT_DIGITS = 100000000 };
    if (value < 10) {
        *out = (char)('0' + value);
        return out + 1;
    }
    uint64_t digits;
    unsigned skipped = 0;
    if (value < EIGHT_DIGITS) {
        digits = eight_digits((uint32_t)value);
        skipped = (unsigned)__builtin_ctzll(digits) / 8;
    } else {
        out = put_u64(out, value / EIGHT_DIGITS);
        digits = eight_digits((uint32_t)(value % EIGHT_DIGITS));
    }
    digits = htole64((digits | 0x3030303030303030) >> 8 * skipped);
    memcpy(out, &digits, sizeof digits);
    return out + sizeof digits - skipped;
}

#endif
