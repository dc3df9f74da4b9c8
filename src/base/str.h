/* A borrowed run of bytes. It need not end in NUL, and `data` may be NULL when `size` is 0. */
#ifndef COVLAP_BASE_STR_H
#define COVLAP_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Str;

/* Padded text can be read this far past its end, so that it is copied in whole blocks. */
enum { TEXT_SLACK = 32 };

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
#define STR_NOT_FOUND SIZE_MAX

/* The two arguments of "%.*s". Long text is cut, as messages want it. */
#define STR_SHOWN(s) (int)((s).size < 200 ? (s).size : 200), (s).data ? (s).data : ""

/* NULL gives the empty string. */
static inline Str str_from(const char *text) {
    return (Str){text, text ? strlen(text) : 0};
}

static inline Str str_between(const char *begin, const char *end) {
    return (Str){begin, (size_t)(end - begin)};
}

/* The first `size` bytes, and all but those. Both stop at the end of the text. */
static inline Str str_take(Str s, size_t size) {
    return (Str){s.data, size < s.size ? size : s.size};
}

static inline Str str_drop(Str s, size_t size) {
    size = size < s.size ? size : s.size;
    return size == 0 ? s : (Str){s.data + size, s.size - size};
}

static inline bool str_equal(Str a, Str b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_starts_with(Str s, Str prefix) {
    return str_equal(str_take(s, prefix.size), prefix);
}

static inline bool str_ends_with(Str s, Str suffix) {
    return s.size >= suffix.size && str_equal(str_drop(s, s.size - suffix.size), suffix);
}

/* Removes the prefix or suffix if it is there, and says whether it was. */
static inline bool str_strip_prefix(Str *s, Str prefix) {
    bool present = str_starts_with(*s, prefix);
    *s = present ? str_drop(*s, prefix.size) : *s;
    return present;
}

static inline size_t str_count_byte(Str s, char byte) {
    size_t count = 0;
    for (size_t i = 0; i < s.size; i++)
        count += s.data[i] == byte;
    return count;
}

static inline bool str_strip_suffix(Str *s, Str suffix) {
    bool present = str_ends_with(*s, suffix);
    s->size -= present ? suffix.size : 0;
    return present;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Takes an LEB128 number off the text; false if it is cut or too long. */
static inline bool str_take_varint(Str *rest, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < rest->size && i < 10; i++) {
        unsigned char byte = (unsigned char)rest->data[i];
        *value |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            *rest = (Str){rest->data + i + 1, rest->size - i - 1};
            return true;
        }
    }
    return false;
}

/* By unsigned bytes, whatever the locale. */
int str_compare(Str a, Str b);
bool str_equal_ignoring_case(Str a, Str b);
Str str_trim(Str s);

/* An index, or STR_NOT_FOUND. */
size_t str_find(Str s, Str needle);
size_t str_find_byte(Str s, char byte);
size_t str_find_last_byte(Str s, char byte);
bool str_contains(Str s, Str needle);

/* Splits at the first or last separator. Without one: false, and nothing is stored. */
bool str_cut(Str s, char separator, Str *before, Str *after);
bool str_cut_last(Str s, char separator, Str *before, Str *after);

/* Take the next field, or line without its LF or CRLF, off `rest`; false once `rest` is empty. */
bool str_next_field(Str *rest, char separator, Str *field);
bool str_next_line(Str *rest, Str *line);

/* The whole text must be the number, and it must fit. Hex takes an optional 0x; reals are finite.
 */
bool str_to_u64(Str s, uint64_t *value);
bool str_to_i64(Str s, int64_t *value);
bool str_to_hex(Str s, uint64_t *value);
bool str_to_double(Str s, double *value);

/* XXH3: the same on every machine, so it may be stored. A Map may take it for the text: among a
 * million texts the odds that any two collide are 1 in 37 million, and an input made to collide
 * spoils only its own report. A use of fewer bits says why it is safe. */
uint64_t str_hash(Str s);

/* A NUL-terminated copy, for free(). */
char *str_duplicate(Str s);

#endif
