#include "base/str.h"

#include <math.h>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/byte_block.h"
#include "base/memory.h"
#include "base/number.h"

int str_compare(Str a, Str b) {
    size_t shared = LESSER(a.size, b.size);
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : ORDER_OF(a.size, b.size);
}

bool str_equal_ignoring_case(Str a, Str b) {
    return a.size == b.size && (a.size == 0 || strncasecmp(a.data, b.data, a.size) == 0);
}

Str str_trim(Str s) {
    while (s.size > 0 && is_space(s.data[s.size - 1]))
        s.size--;
    while (s.size > 0 && is_space(s.data[0]))
        s = str_drop(s, 1);
    return s;
}

static size_t index_in(Str s, const char *found) {
    return found ? (size_t)(found - s.data) : STR_NOT_FOUND;
}

/* memmem builds a table for each call, which takes longer than most searches here. */
size_t str_find(Str s, Str needle) {
    enum { LONGEST_COMPARED = 64 }; /* bounds the worst case */
    if (needle.size == 0 || needle.size > s.size)
        return needle.size == 0 ? 0 : STR_NOT_FOUND;
    if (needle.size > LONGEST_COMPARED)
        return index_in(s, memmem(s.data, s.size, needle.data, needle.size));
    size_t last = needle.size - 1, places = s.size - last;
    for (size_t at = 0; places >= BYTE_BLOCK_SIZE && at < places; at += BYTE_BLOCK_SIZE) {
        const char *block = s.data + LESSER(at, places - BYTE_BLOCK_SIZE);
        for (unsigned found =
                 byte_block_bits((byte_block_at(block) == (signed char)needle.data[0]) &
                                 (byte_block_at(block + last) == (signed char)needle.data[last]));
             found != 0; found &= found - 1)
            if (memcmp(block + __builtin_ctz(found), needle.data, last) == 0)
                return index_in(s, block + __builtin_ctz(found));
    }
    for (size_t at = 0; places < BYTE_BLOCK_SIZE && at < places; at++)
        if (s.data[at] == needle.data[0] && memcmp(s.data + at, needle.data, needle.size) == 0)
            return at;
    return STR_NOT_FOUND;
}

size_t str_find_byte(Str s, char byte) {
    return index_in(s, s.size > 0 ? memchr(s.data, byte, s.size) : NULL);
}

size_t str_find_last_byte(Str s, char byte) {
    const char *found = s.size > 0 ? memrchr(s.data, byte, s.size) : NULL;
    return found ? (size_t)(found - s.data) : STR_NOT_FOUND;
}

bool str_contains(Str s, Str needle) {
    return str_find(s, needle) != STR_NOT_FOUND;
}

static bool cut_at(Str s, size_t at, Str *before, Str *after) {
    if (at == STR_NOT_FOUND)
        return false;
    *before = str_take(s, at);
    *after = str_drop(s, at + 1);
    return true;
}

bool str_cut(Str s, char separator, Str *before, Str *after) {
    return cut_at(s, str_find_byte(s, separator), before, after);
}

bool str_cut_last(Str s, char separator, Str *before, Str *after) {
    return cut_at(s, str_find_last_byte(s, separator), before, after);
}

bool str_next_field(Str *rest, char separator, Str *field) {
    if (rest->size == 0)
        return false;
    if (!str_cut(*rest, separator, field, rest)) {
        *field = *rest;
        *rest = str_drop(*rest, rest->size);
    }
    return true;
}

bool str_next_line(Str *rest, Str *line) {
    if (!str_next_field(rest, '\n', line))
        return false;
    str_strip_suffix(line, STR("\r"));
    return true;
}

bool str_to_u64(Str s, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < s.size; i++)
        if (!is_digit(s.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, s.data[i] - '0', &sum))
            return false;
    *value = sum;
    return s.size > 0;
}

bool str_to_i64(Str s, int64_t *value) {
    bool negative = str_strip_prefix(&s, STR("-"));
    uint64_t magnitude;
    if (!str_to_u64(s, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool str_to_hex(Str s, uint64_t *value) {
    if (!str_strip_prefix(&s, STR("0x")))
        str_strip_prefix(&s, STR("0X"));
    uint64_t sum = 0;
    for (size_t i = 0; i < s.size; i++) {
        int lower = s.data[i] | 0x20;
        bool decimal = is_digit(s.data[i]);
        if (sum >> 60 != 0 || !(decimal || (lower >= 'a' && lower <= 'f')))
            return false;
        sum = sum << 4 | (uint64_t)(decimal ? s.data[i] - '0' : lower - 'a' + 10);
    }
    *value = sum;
    return s.size > 0;
}

bool str_to_double(Str s, double *value) {
    char text[400];
    if (s.size == 0 || s.size >= sizeof text)
        return false;
    memcpy(text, s.data, s.size);
    text[s.size] = '\0';
    /* strtod alone would also take white space, hexadecimal, "inf" and "nan". */
    if (strspn(text, "0123456789+-.eE") != s.size)
        return false;
    char *end;
    *value = strtod(text, &end);
    return end == text + s.size && isfinite(*value);
}

uint64_t str_hash(Str s) {
    return XXH3_64bits(s.data, s.size);
}

char *str_duplicate(Str s) {
    char *copy = allocate(s.size + 1, 1);
    if (s.size > 0)
        memcpy(copy, s.data, s.size);
    copy[s.size] = '\0';
    return copy;
}
