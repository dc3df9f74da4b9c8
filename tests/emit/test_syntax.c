#include <criterion/criterion.h>
#include <stdio.h>

#include "emit/site/syntax.h"
#include "emit/template/theme.h"
#include "model/symbol_parts.h"

static Buffer out;

static void tear_down(void) {
    buffer_free(&out);
}

TestSuite(syntax, .fini = tear_down);

static const char *coloured(const char *path, const char *source) {
    SyntaxMarkup markup = {0};
    Arena arena = {0};
    Theme theme;
    Error error;
    cr_assert(theme_load(&theme, NULL, &error), "%s", error.message);
    cr_assert(syntax_load_markup(&markup, theme.templates, &arena, &error));
    SourceText text = {0};
    buffer_add_text(&text.bytes, source);
    source_index(&text);
    Highlighter highlighter = {0};
    highlighter_start(&highlighter, &markup, str_from(path), &text, 1, &(LineSpans){0});
    out.size = 0;
    for (size_t i = 0; i < source_line_count(&text); i++) {
        highlighter_advance(&highlighter, 1);
        cr_assert_eq(highlighter.starts.items[1], highlighter.out.size);
        buffer_add(&out, buffer_str(&highlighter.out));
    }
    out.size--;
    highlighter_free(&highlighter);
    source_free(&text);
    theme_free(&theme);
    arena_free(&arena);
    return buffer_text(&out);
}

Test(syntax, keywords_are_whole_words_of_the_files_language) {
    cr_assert_str_eq(coloured("a.c", "int class, xif = 0if;"), "<b>int</b> class, xif = 0if;");
    cr_assert_str_eq(coloured("a.c", "else if\nif  if"), "<b>else if</b>\n<b>if</b>  <b>if</b>");
    cr_assert_str_eq(coloured("a.CPP", "class A"), "<b>class</b> A");
    cr_assert_str_eq(coloured("/usr/include/c++/12/vector", "using"), "<b>using</b>");
    cr_assert_str_eq(coloured("a.py", "if a < b: // \"x"), "if a &lt; b: // \"x");
}

Test(syntax, every_line_closes_its_own_tokens) {
    cr_assert_str_eq(coloured("a.c", "a /*/ b\n\nif */ if // x \\\nif\nif"),
                     "a <i>/*/ b</i>\n\n<i>if */</i> <b>if</b> <i>// x \\</i>\n<i>if</i>\n"
                     "<b>if</b>");
    cr_assert_str_eq(coloured("a.cc", "R\"x(a)\"\n)x\" if"),
                     "<q>R\"x(a)\"</q>\n<q>)x\"</q> <b>if</b>");
    cr_assert_str_eq(coloured("a.rs", "r#\"a\"\n\"# if"), "<q>r#\"a\"</q>\n<q>\"#</q> <b>if</b>");
    cr_assert_str_eq(coloured("a.go", "`a\\\n` if"), "<q>`a\\</q>\n<q>`</q> <b>if</b>");
}

Test(syntax, quotes_that_open_nothing) {
    cr_assert_str_eq(coloured("a.cc", "1'000 '\"' \"\\\"//\" if"),
                     "1'000 <q>'\"'</q> <q>\"\\\"//\"</q> <b>if</b>");
    cr_assert_str_eq(coloured("a.rs", "&'a mut 'b'"), "&amp;'a <b>mut</b> <q>'b'</q>");
    cr_assert_str_eq(coloured("a.c", "#error don't\nif"), "<u>#error</u> don't\n<b>if</b>");
}

Test(syntax, directives_start_a_line) {
    cr_assert_str_eq(coloured("a.c", " # include <a.h>\na #b"),
                     " <u># include</u> <q>&lt;a.h></q>\na #b");
}

Test(syntax, line_ends_of_windows_do_not_show) {
    cr_assert_str_eq(coloured("a.c", "if /* a\r\n\r\nb */ x\ry // c\r\n\"d\\\r\ne\"\r"),
                     "<b>if</b> <i>/* a</i>\n\n<i>b */</i> x\xe2\x90\x8dy <i>// c</i>\n"
                     "<q>\"d\\</q>\n<q>e\"</q>");
}

Test(syntax, a_keyword_is_found_at_any_distance_from_the_start) {
    for (int indent = 0; indent < 150; indent++) {
        char source[300], expected[300];
        snprintf(source, sizeof source, "%*sreinterpret_cast<a_word_that_ends_in_if> ifs", indent,
                 "");
        snprintf(expected, sizeof expected,
                 "%*s<b>reinterpret_cast</b>&lt;a_word_that_ends_in_if> ifs", indent, "");
        cr_assert_str_eq(coloured("a.cc", source), expected);
    }
}

Test(syntax, text_stays_text) {
    cr_assert_str_eq(coloured("a.c", "\"</q>&\" \x1b \xff \xc3\xa9"),
                     "<q>\"&lt;/q>&amp;\"</q> \xe2\x90\x9b \xef\xbf\xbd \xc3\xa9");
}

static const char *shortened(const char *name) {
    out.size = 0;
    symbol_add_short_name(&out, str_from(name));
    return buffer_text(&out);
}

Test(syntax, short_names_drop_template_arguments_but_not_operators) {
    cr_assert_str_eq(shortened("a<b<c> >::f(d<e>)"), "a<…>::f(d<…>)");
    cr_assert_str_eq(shortened("a<b>::operator<< <c>"), "a<…>::operator<< <…>");
    cr_assert_str_eq(shortened("a<&b::operator->, c>::operator>="), "a<…>::operator>=");
    cr_assert_str_eq(shortened("f<(1)<(2)>"), "f<(1)<(2)>");
}
