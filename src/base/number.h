/* Arithmetic on counts. */
#ifndef COVLAP_BASE_NUMBER_H
#define COVLAP_BASE_NUMBER_H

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

/* Writes decimal digits without a NUL, and returns their end. */
static inline char *put_u64(char *out, uint64_t value) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    if (value < 10) {
        *out = (char)('0' + value);
        return out + 1;
    }
    char *end = out + 2 + (value >= 100) + (value >= 1000);
    for (uint64_t high = value / 10000; high > 0; high /= 10)
        end++;
    for (char *at = end; value >= 10; value /= 100) {
        at -= 2;
        memcpy(at, &pairs[value % 100 * 2], 2);
        if (value < 100)
            return end;
    }
    *out = (char)('0' + value);
    return end;
}

#endif
