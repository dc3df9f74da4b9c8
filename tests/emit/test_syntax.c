#include <criterion/criterion.h>
#include <stdio.h>

#include "emit/site/syntax.h"
#include "emit/template/theme.h"
#include "model/symbol_parts.h"
#include "support.h"

static Buffer out;

static void tear_down(void) {
    buffer_free(&out);
}

TestSuite(syntax, .fini = tear_down);

static const char *coloured_in_steps(const char *path, const char *source, LineSpans unrun,
                                     size_t step) {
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
    highlighter_start(&highlighter, &markup, str_from(path), &text, 1, &unrun);
    out.size = 0;
    for (size_t left = source_line_count(&text), count; left > 0; left -= count) {
        count = LESSER(left, step);
        highlighter_advance(&highlighter, (uint32_t)count);
        const size_t *starts = highlighter.starts.items;
        for (size_t i = 0; i < count; i++) {
            buffer_add(&out,
                       (Str){highlighter.out.data + starts[i], starts[i + 1] - starts[i] - 1});
            buffer_add_byte(&out, '\n');
        }
    }
    out.size--;
    highlighter_free(&highlighter);
    source_free(&text);
    theme_free(&theme);
    arena_free(&arena);
    return buffer_text(&out);
}

static const char *coloured(const char *path, const char *source) {
    return coloured_in_steps(path, source, (LineSpans){0}, 1);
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

Test(syntax, lines_look_the_same_however_many_are_coloured_at_once) {
    static const char *const pieces[] = {"if",       "else", "x",   " ",  "\n", "\r\n", "/*",
                                         "*/",       "//",   "\"",  "'",  "\\", "<",    "&",
                                         "\xc3\xa9", "\xff", "#if", "\t", "1"};
    for (uint64_t round = 1; round <= 20; round++) {
        uint64_t seed = round;
        Buffer source = {0}, expected = {0};
        for (int i = 0; i < 1500; i++)
            buffer_add_text(&source, pieces[random_below(&seed, COUNT_OF(pieces))]);
        buffer_add_text(&expected, coloured("a.c", buffer_text(&source)));
        cr_assert_str_eq(
            coloured_in_steps("a.c", buffer_text(&source), (LineSpans){0}, round * round),
            buffer_text(&expected));
        buffer_free(&source);
        buffer_free(&expected);
    }
}

Test(syntax, code_that_never_ran_is_marked_inside_the_colours) {
    LineSpan spans[] = {{1, 3, 14}, {2, 1, 9}};
    cr_assert_str_eq(
        coloured_in_steps("a.c", "a b; return c; d\n\"e\" \xc3\xa9", (LineSpans){spans, 2, 2}, 2),
        "a <mark>b; </mark><b><mark>return</mark></b><mark> c</mark>; d\n"
        "<q><mark>\"e\"</mark></q><mark> \xc3\xa9</mark>");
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
