#include "model/source.h"
#include "support.h"

static void expect_lines(const char *text, const char *expected) {
    SourceText source = {0};
    buffer_add_text(&source.bytes, text);
    source_index(&source);
    Buffer seen = {0};
    uint32_t line = 1;
    for (; line <= source_line_count(&source); line++)
        buffer_format(&seen, "[%.*s]", STR_SHOWN(source_line(&source, line)));
    EXPECT_WRITTEN(&seen, expected);
    EXPECT_TEXT(source_line(&source, 0), "");
    EXPECT_TEXT(source_line(&source, line), "");
    source_free(&source);
}

Test(source, lines_are_found_however_the_file_was_saved) {
    expect_lines("", "");
    expect_lines("\n", "[]");
    expect_lines("a\n\nb\n", "[a][][b]");
    expect_lines("\xef\xbb\xbf"
                 "a\r\n\r\nb",
                 "[a][][b]");
    expect_lines("\xef\xbb\xbf", "");
}

Test(source, a_line_may_end_at_any_offset) {
    uint64_t seed = 1;
    for (size_t size = 1; size < 300; size++) {
        Buffer text = {0}, expected = {0};
        buffer_add_byte(&expected, '[');
        for (size_t i = 0; i < size; i++) {
            char byte = "\n\x8a-----"[random_below(&seed, 7)];
            buffer_add_byte(&text, byte);
            if (byte != '\n')
                buffer_add_byte(&expected, byte);
            else if (i + 1 < size)
                buffer_add_text(&expected, "][");
        }
        buffer_add_byte(&expected, ']');
        expect_lines(buffer_text(&text), buffer_text(&expected));
        buffer_free(&text);
        buffer_free(&expected);
    }
}

Test(source, a_project_under_usr_is_not_a_system_header) {
    cr_expect(is_system_header(STR("/usr/include/stdio.h")));
    cr_expect(is_system_header(STR("/opt/gcc-14/include/c++/14/vector")));
    cr_expect_not(is_system_header(STR("/usr/src/app/include/a.h")));
    cr_expect_not(is_system_header(STR("/home/me/usr/include/a.h")));
}
