#include <inttypes.h>

#include "base/suggest.h"
#include "support.h"

Test(str, compares_by_unsigned_bytes_then_size) {
    const Str ascending[] = {{0}, STR("A"), STR("a"), STR("a\0"), STR("ab"), STR("\xc3\xa9")};
    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        for (size_t j = 0; j < COUNT_OF(ascending); j++) {
            int order = str_compare(ascending[i], ascending[j]);
            cr_expect((order < 0) == (i < j) && (order > 0) == (i > j), "%zu and %zu", i, j);
        }
    }
}

Test(str, searches_stop_at_the_size) {
    Str text = str_take(STR("a,b,c;d"), 5);
    cr_expect(str_find_byte(text, ';') == STR_NOT_FOUND && !str_contains(text, STR("c;")));
    cr_expect(str_find(text, STR("b,")) == 2 && str_find_last_byte(text, ',') == 3);
    cr_expect(str_find((Str){0}, STR("")) == 0 && !str_contains((Str){0}, STR("a")));
}

Test(str, a_cut_without_its_separator_stores_nothing) {
    Str before, after;
    cr_assert(str_cut(STR("a=b=c"), '=', &before, &after));
    EXPECT_TEXT(after, "b=c");
    cr_assert(str_cut_last(STR("a=b=c"), '=', &before, &after));
    cr_assert_not(str_cut(STR("abc"), '=', &before, &after));
    EXPECT_TEXT(before, "a=b");
    EXPECT_TEXT(after, "c");
}

Test(str, lines_lose_either_line_end) {
    Buffer seen = {0};
    for (Str rest = STR("a\r\n\nb\rc\nd"), line; str_next_line(&rest, &line);)
        buffer_format(&seen, "[%.*s]", STR_SHOWN(line));
    EXPECT_WRITTEN(&seen, "[a][][b\rc][d]");
    EXPECT_TEXT(str_trim(STR(" \t a b\r\n")), "a b");
}

/* What each parser makes of the text: unsigned, signed, hexadecimal, real. */
static void expect_numbers(const char *text, const char *expected) {
    Buffer seen = {0};
    uint64_t count;
    int64_t integer;
    double real;
    if (str_to_u64(str_from(text), &count))
        buffer_format(&seen, "u%" PRIu64 " ", count);
    if (str_to_i64(str_from(text), &integer))
        buffer_format(&seen, "i%" PRId64 " ", integer);
    if (str_to_hex(str_from(text), &count))
        buffer_format(&seen, "x%" PRIx64 " ", count);
    if (str_to_double(str_from(text), &real))
        buffer_format(&seen, "r%.3g", real);
    EXPECT_TEXT(str_trim(buffer_str(&seen)), expected);
    buffer_free(&seen);
}

Test(str, a_number_must_fit) {
    expect_numbers("010", "u10 i10 x10 r10");
    expect_numbers("18446744073709551615", "u18446744073709551615 r1.84e+19");
    expect_numbers("18446744073709551616", "r1.84e+19");
    expect_numbers("9223372036854775808", "u9223372036854775808 r9.22e+18");
    expect_numbers("-9223372036854775808", "i-9223372036854775808 r-9.22e+18");
    expect_numbers("-9223372036854775809", "r-9.22e+18");
    expect_numbers("0XffffFFFFffffFFFF", "xffffffffffffffff");
    expect_numbers("0x10000000000000000", "");
    expect_numbers("1e3", "x1e3 r1e+03");
    expect_numbers("1.0e999", "");
}

Test(str, a_number_must_be_the_whole_text) {
    static const char *const texts[] = {"", "-", " 1", "1 ", "1,5", "0x", "1.2.3", "inf", "nan"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_numbers(texts[i], "");
}

/* Accepted-gap files store hashes. The value is that of the XXH3 reference implementation. */
Test(str, the_hash_never_changes) {
    cr_expect_eq(str_hash(STR("")), 0x2d06800538d394c2U);
}

Test(suggest, takes_slips_and_beginnings_but_not_strangers) {
    static const char *const words[] = {"report", "merge", "summary", "exclude-functions"};
    static const char *const cases[][2] = {
        {"mrege", "merge"},           {"REPORT", "report"}, {"sumary", "summary"},
        {"exc", "exclude-functions"}, {"install", ""},      {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(str_from(suggest_nearest(str_from(cases[i][0]), words, COUNT_OF(words))),
                    cases[i][1]);
}

Test(str, find_agrees_with_memmem) {
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        size_t size = 1 + random_below(&seed, 120),
               wanted = 1 + random_below(&seed, round % 2 ? 8 : 80);
        char *text = malloc(size), needle[80];
        for (size_t i = 0; i < size; i++)
            text[i] = random_below(&seed, 8) ? 'a' : '\xe9';
        for (size_t i = 0; i < wanted; i++)
            needle[i] = random_below(&seed, 8) ? 'a' : '\xe9';
        const char *expected = memmem(text, size, needle, wanted);
        if (str_find((Str){text, size}, (Str){needle, wanted}) !=
            (expected ? (size_t)(expected - text) : STR_NOT_FOUND))
            cr_assert_fail("round %d", round);
        free(text);
    }
}
