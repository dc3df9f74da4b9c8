#include <criterion/criterion.h>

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
    SyntaxState state = syntax_start(str_from(path), &(LineSpans){0});
    out.size = 0;
    char *padded = ARENA_NEW(&arena, char, strlen(source) + SOURCE_SLACK + 1);
    memcpy(padded, source, strlen(source) + 1);
    for (Str rest = str_from(padded), line; str_next_line(&rest, &line);) {
        syntax_add_line(&markup, &state, 1, line, &out);
        buffer_add_text(&out, rest.size > 0 ? "\n" : "");
    }
    theme_free(&theme);
    arena_free(&arena);
    return buffer_text(&out);
}

Test(syntax, keywords_are_whole_words_of_the_files_language) {
    cr_assert_str_eq(coloured("a.c", "int class, xif = 0if;"), "<b>int</b> class, xif = 0if;");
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
