#include <locale.h>
#include <wchar.h>

#include "base/escape.h"
#include "support.h"

#define BAD "\xef\xbf\xbd"

typedef void Escape(Buffer *out, Str text);

static void expect_escaped(Escape *escape, Str text, const char *expected) {
    Buffer out = {0};
    escape(&out, text);
    EXPECT_WRITTEN(&out, expected);
}

Test(escape, each_byte_that_is_not_utf8_is_replaced) {
    expect_escaped(escape_utf8, STR("é€😀\x1b"), "é€😀\x1b");
    expect_escaped(escape_utf8, STR("\xc0\xbc"), BAD BAD);                 /* an overlong < */
    expect_escaped(escape_utf8, STR("\xe0\x80\xbc"), BAD BAD BAD);         /* and another */
    expect_escaped(escape_utf8, STR("\xed\xa0\x80"), BAD BAD BAD);         /* a surrogate */
    expect_escaped(escape_utf8, STR("\xf4\x90\x80\x80"), BAD BAD BAD BAD); /* past U+10FFFF */
    expect_escaped(escape_utf8, str_take(STR("€"), 2), BAD BAD);
    expect_escaped(escape_markup, STR("\xe2<b>"), BAD "&lt;b&gt;");
}

Test(escape, markup) {
    expect_escaped(escape_markup, STR("<a b=\"&lt;\">"), "&lt;a b=&quot;&amp;lt;&quot;&gt;");
    expect_escaped(escape_markup, STR("\t\n\0\r\x7f"), "\t\n␀␍␡");
    expect_escaped(escape_markup, STR("\xef\xbf\xbf"), BAD BAD BAD); /* XML forbids U+FFFF */
}

Test(escape, a_string_of_a_script) {
    expect_escaped(escape_script, STR("\"<a>\\n\t\n\r\xff"), "\\\"<a>\\\\n\\t\\n␍" BAD);
}

Test(escape, long_text_gives_what_its_characters_give_one_by_one) {
    static Escape *const escapes[] = {escape_utf8, escape_markup, escape_terminal, escape_markdown,
                                      escape_script};
    uint64_t seed = 1;
    for (size_t round = 0; round < 400; round++) {
        Escape *escape = escapes[round % COUNT_OF(escapes)];
        Buffer text = {0}, expected = {0};
        uint32_t rarity = 1 + random_below(&seed, 40);
        for (uint32_t left = random_below(&seed, round < 40 ? 3000 : 80); left > 0; left--) {
            char byte = (char)(random_below(&seed, rarity) ? 'a' : random_below(&seed, 0xc0));
            buffer_add_byte(&text, byte);
            escape(&expected, (Str){&byte, 1});
        }
        Buffer out = {0};
        escape(&out, buffer_str(&text));
        cr_expect(str_equal(buffer_str(&out), buffer_str(&expected)), "round %zu", round);
        buffer_free(&out);
        buffer_free(&text);
        buffer_free(&expected);
    }
}

Test(escape, terminal_and_markdown) {
    expect_escaped(escape_terminal, STR("\x1b[2J\n\xc2\x9b"), "␛[2J␊" BAD);
    expect_escaped(escape_markdown, STR("[a](b)|`c`<i>\n"), "\\[a\\](b)\\|\\`c\\`&lt;i&gt;␊");
}

Test(escape, a_csv_field_is_never_a_formula) {
    static const char *const cases[][2] = {
        {"a-b", "a-b"},       {"a,b", "\"a,b\""}, {"a\"b", "\"a\"\"b\""}, {"=1", "'=1"},
        {"+1", "'+1"},        {"-a", "'-a"},      {" @a", "' @a"},        {"\t=1", "\"'\t=1\""},
        {"a;=1", "\"a;=1\""}, {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_escaped(escape_csv, str_from(cases[i][0]), cases[i][1]);
}

Test(escape, url) {
    expect_escaped(escape_url, STR("a-Z_0/~. :?#%é\0"), "a-Z_0/~.%20%3A%3F%23%25%C3%A9%00");
}

/* The C library is the judge of what is UTF-8. */
Test(escape, random_bytes_become_utf8_without_controls) {
    static Escape *const escapes[] = {escape_markup, escape_terminal, escape_markdown, escape_csv};
    static const char bytes[] = "a<\"\0\r\x1b\x7f\x80\x9b\xa0\xbf\xc0\xc2\xe0\xed\xef\xf0\xf4\xff";
    cr_assert_not_null(setlocale(LC_CTYPE, "C.UTF-8"));
    for (uint64_t round = 0, seed = 1; round < 4000; round++) {
        char text[12];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = bytes[random_below(&seed, sizeof bytes - 1)];
        Buffer out = {0};
        escapes[round % COUNT_OF(escapes)](&out, (Str){text, sizeof text});
        wchar_t wide[sizeof text * 8];
        size_t length = mbstowcs(wide, buffer_text(&out), COUNT_OF(wide));
        bool clean = length == utf8_length(buffer_str(&out));
        for (size_t i = 0; clean && i < length; i++)
            clean = (wide[i] >= 0x20 && wide[i] < 0x7f) || (wide[i] >= 0xa0 && wide[i] <= 0x10ffff);
        cr_assert(clean, "round %d", (int)round);
        buffer_free(&out);
    }
}
