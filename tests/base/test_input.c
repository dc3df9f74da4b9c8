#define ZLIB_CONST
#include <zlib.h>

#include "base/input.h"
#include "support.h"

static void add_gzip_member(Buffer *out, Str text) {
    z_stream stream = {.next_in = (const Bytef *)text.data, .avail_in = (uInt)text.size};
    cr_assert_eq(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.size);
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    cr_assert_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

/* Some lines are longer than one read. */
static void random_lines(uint64_t seed, const char *line_end, Buffer *text) {
    for (int line = 0; line < 300; line++) {
        for (uint32_t left = random_below(&seed, line % 100 == 1 ? 200000 : 60); left > 0; left--)
            buffer_add_byte(text, (char)('a' + random_below(&seed, 26)));
        buffer_add_text(text, line_end);
    }
}

static bool gives_lines(Str stored, Str expected) {
    Input *input = input_from_memory(stored, "in");
    Str line, wanted;
    bool same = true;
    while (same && input_next_line(input, &line))
        same = str_next_field(&expected, '\n', &wanted) && str_equal(line, wanted);
    Error error;
    same =
        same && expected.size == 0 && input_line_number(input) == 300 && input_check(input, &error);
    input_close(input);
    return same;
}

Test(input, every_stored_form_gives_the_same_lines) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        Buffer clean = {0}, saved = {0}, packed = {0};
        random_lines(seed, "\n", &clean);
        buffer_add_text(&saved, "\xef\xbb\xbf");
        random_lines(seed, "\r\n", &saved);
        size_t cut = seed * seed * seed * seed; /* the first falls inside the byte-order mark */
        add_gzip_member(&packed, str_take(buffer_str(&saved), cut));
        add_gzip_member(&packed, str_drop(buffer_str(&saved), cut));
        buffer_add_repeated(&packed, '\0', 9); /* as tape archivers pad it */
        const Buffer *forms[] = {&clean, &saved, &packed};
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            cr_expect(gives_lines(buffer_str(forms[i]), buffer_str(&clean)), "form %zu", i);
        buffer_free(&clean);
        buffer_free(&saved);
        buffer_free(&packed);
    }
}

Test(input, a_last_line_gets_its_end_and_is_marked) {
    Input *input = input_from_memory(STR("a\nb\nc"), "in");
    Str lines;
    cr_assert(input_next_lines(input, &lines) && !input_ended_mid_line(input));
    EXPECT_TEXT(lines, "a\nb\n");
    cr_assert(input_next_lines(input, &lines) && input_ended_mid_line(input));
    EXPECT_TEXT(lines, "c\n");
    cr_expect_not(input_next_lines(input, &lines));
    input_close(input);
}

Test(input, peeking_consumes_nothing) {
    Input *input = input_from_memory(STR("abcde"), "in");
    EXPECT_TEXT(input_peek(input, 2), "ab");
    input_skip(input, 1);
    EXPECT_TEXT(input_peek(input, 99), "bcde");
    cr_expect_eq(input_offset(input), 1);
    input_skip(input, 99);
    cr_expect_eq(input_offset(input), 5);
    input_close(input);
}

static void expect_refusal(Str stored, const char *cause) {
    Input *input = input_from_memory(stored, "in");
    Str all;
    Error error;
    cr_assert_not(input_read_all(input, &all, &error), "%zu bytes", stored.size);
    EXPECT_MESSAGE(&error, cause);
    input_close(input);
}

Test(input, damaged_gzip_is_never_taken_for_the_end) {
    Buffer packed = {0};
    add_gzip_member(&packed, STR("SF:a.c\nDA:1,1\nend_of_record\n"));
    for (size_t size = 3; size < packed.size; size++)
        expect_refusal(str_take(buffer_str(&packed), size), "cut short");
    buffer_add_text(&packed, "DA:2,1\n");
    expect_refusal(buffer_str(&packed), "bad gzip data");
    packed.size -= strlen("DA:2,1\n");
    packed.data[packed.size - 8] ^= 1; /* the checksum */
    expect_refusal(buffer_str(&packed), "bad gzip data");
    buffer_free(&packed);
}

Test(input, a_failed_read_is_never_taken_for_the_end) {
    Error error;
    Input *input = input_open(TEST_DATA, &error);
    Str line;
    cr_assert(input != NULL && !input_next_line(input, &line) && !input_check(input, &error));
    EXPECT_MESSAGE(&error, "cannot read: Is a directory");
    input_close(input);
}
