#include <criterion/criterion.h>

#include "base/byte_set.h"
#include "source/tokens.h"
#include "support.h"

static SourceText source;
static FileTokens file;

static void tear_down(void) {
    source_free(&source);
    file_tokens_free(&file);
}

TestSuite(tokens, .fini = tear_down);

static void read_source(void) {
    source_index(&source);
    file_tokens_read(&file, &source, STR("a.cc"));
}

static void read_text(const char *text) {
    source.bytes.size = 0;
    buffer_add_text(&source.bytes, text);
    read_source();
}

/* The source is put together from known tokens, so that each lands at every place in a window. */
Test(tokens, random_sources_give_back_their_tokens_and_lines) {
    static const char *const pieces[] = {
        "a",
        "_b$1",
        "12",
        "1'000",
        "\"s\\\"/*\"",
        "'\"'",
        "R\"x()\")x\"",
        "&&",
        "||",
        "::",
        "->",
        "=>",
        "<<",
        "==",
        "!=",
        "<=",
        ">=",
        "++",
        "--",
        "-",
        "/",
        "=",
        "(",
        ")",
        "{",
        "}",
        "\xc3\xa9t",
        "a_name_that_is_longer_than_a_window_of_sixty_four_bytes_by_quite_a_few_more"};
    static const char *const gaps[] = {" ",
                                       "\t ",
                                       "\n",
                                       "\r\n\n",
                                       " /* \" \n */ ",
                                       " // '\n",
                                       " \\\n ",
                                       "\n#pragma a \\\n (\n",
                                       "\n#if 0\n{ x\n#endif\n",
                                       "\n #define A(b) { /*\n*/ b\n"};
    enum { COUNT = 3000 };
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round;
        const char *expected[COUNT];
        uint32_t lines[COUNT], line = 1;
        source.bytes.size = 0;
        for (size_t i = 0; i < COUNT; i++) {
            const char *gap =
                gaps[random_below(&seed, random_below(&seed, 8) ? 2 : COUNT_OF(gaps))];
            lines[i] = line += (uint32_t)str_count_byte(str_from(gap), '\n');
            expected[i] = pieces[random_below(&seed, COUNT_OF(pieces))];
            buffer_format(&source.bytes, "%s%s", gap, expected[i]);
        }
        read_source();
        cr_assert_eq(tokens_count(&file.code), COUNT, "seed %d", (int)round);
        for (uint32_t i = 0; i < COUNT; i++) {
            cr_assert(str_equal(token_text(&file.code, i), str_from(expected[i])));
            cr_assert_eq(token_line(&file.code, i), lines[i]);
            for (uint32_t at = i > 0 ? lines[i - 1] + 1 : 1; at <= lines[i]; at++)
                cr_assert_eq(tokens_from_line(&file, at), i);
        }
    }
}

Test(tokens, marks_pair_from_the_left) {
    for (int indent = 0; indent < 2 * WINDOW_SIZE; indent++) {
        source.bytes.size = 0;
        buffer_format(&source.bytes, "%*sa--->b<<=c====>>", indent, "");
        read_source();
        const unsigned marks[] = {MARK_WORD, MARK_DECREMENT, MARK_ARROW, MARK_WORD,  MARK_SHIFT,
                                  '=',       MARK_WORD,      MARK_EQUAL, MARK_EQUAL, '>',
                                  '>',       MARK_NONE};
        for (uint32_t i = 0; i < COUNT_OF(marks); i++)
            cr_assert_eq(token_mark(&file.code, i), marks[i], "indent %d, token %u", indent, i);
    }
}

Test(tokens, brackets_match_across_the_arms_of_a_conditional_and_past_a_stray_one) {
    read_text("{\n#if A\nf(a,\n#else\ng(\n#endif\nb) ] ( }");
    cr_assert_eq(token_partner(&file.code, 8), 6);
    cr_assert_eq(token_partner(&file.code, 9), 9);
    cr_assert_eq(token_partner(&file.code, 11), 0);
}

Test(tokens, the_brackets_of_a_macro_match_only_each_other) {
    read_text("f(\n#define A(b) ( {b}\n#define B )\n)");
    cr_assert_eq(token_partner(&file.code, 1), 2);
    const uint32_t partners[] = {0, 1, 4, 3, 2, 5, 8, 7, 6, 9, 10, 11};
    cr_assert_eq(tokens_count(&file.directives), COUNT_OF(partners));
    for (uint32_t i = 0; i < COUNT_OF(partners); i++)
        cr_assert_eq(token_partner(&file.directives, i), partners[i], "token %u", i);
}

Test(tokens, a_list_has_only_its_whole_words) {
    static const WordList list = WORD_LIST(" if while a_word_longer_than_a_block f ");
    static const char *const members[] = {"if", "while", "a_word_longer_than_a_block", "f"};
    static const char *const others[] = {"", "i", "hile", "whale", "ifs", "a", "fi"};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        cr_expect(is_in_list(str_from(members[i]), list), "%s", members[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect_not(is_in_list(str_from(others[i]), list), "%s", others[i]);
}

Test(tokens, rows_of_numbers_are_dropped_only_in_a_table) {
    const char *heads[] = {"int t[] = {", "f({"};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        source.bytes.size = 0;
        buffer_add_text(&source.bytes, heads[i]);
        for (int row = 0; row < 100; row++)
            buffer_add_text(&source.bytes, "{ 1, 2, 3 },\n");
        buffer_add_text(&source.bytes, "} last");
        read_source();
        uint32_t last = tokens_count(&file.code) - 1;
        cr_assert(i == 0 ? last < 300 : last == 804, "%u", last);
        cr_assert_eq(token_line(&file.code, last), 101);
        cr_assert_eq(token_partner(&file.code, last - 1), i == 0 ? 5 : 2);
    }
}
