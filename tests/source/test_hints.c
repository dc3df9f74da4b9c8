#include "source/outline.h"
#include "support.h"

/* An outline around a line takes no hints, and looks at every token. */
static void expect_same_mentions(const FileTokens *file, uint64_t round) {
    Outline hinted = {0}, plain = {0};
    const Records none = {0};
    outline_read(&hinted, file, (OutlineRequest){&none, .assignments = true});
    outline_read(&plain, file, (OutlineRequest){&none, .assignments = true, .around_line = 1});
    cr_assert_gt(plain.mentions.count, 20);
    cr_assert_eq(hinted.mentions.count, plain.mentions.count, "seed %d", (int)round);
    for (size_t i = 0; i < plain.mentions.count; i++) {
        const Mention *a = &hinted.mentions.items[i], *b = &plain.mentions.items[i];
        cr_assert(a->token == b->token && a->word == b->word && a->use == b->use);
    }
    cr_assert_gt(plain.assignments.count, 20);
    cr_assert_eq(hinted.assignments.count, plain.assignments.count, "seed %d", (int)round);
    for (size_t i = 0; i < plain.assignments.count; i++)
        cr_assert_eq(hinted.assignments.items[i].token, plain.assignments.items[i].token);
    outline_free(&hinted);
    outline_free(&plain);
}

/* In a pattern, `@` stands for an expression and `$` for a name. */
static void add_pattern(Buffer *out, const char *pattern, uint64_t *seed, int depth) {
    static const char *const names[] = {"a",   "b",    "count",
                                        "MAX", "Type", "a_very_long_name_indeed"};
    static const char *const expressions[] = {
        "$",       "1",       "true",      "$",        "$(@)",    "$(@, @)", "$.$",
        "$->$",    "$->$(@)", "$.$()",     "$::$",     "$[@]",    "@ + @",   "@ * @",
        "@ & @",   "@ > @",   "@ ? @ : @", "(@)",      "$(&$)",   "$++",     "--$->$",
        "$(&$.$)", "*$",      "!$",        "new $(@)", "$<$>(@)", "($ *)@",  "sizeof($)"};
    for (const char *at = pattern; *at != '\0'; at++)
        if (*at == '$')
            buffer_add_text(out, names[random_below(seed, COUNT_OF(names))]);
        else if (*at == '@')
            add_pattern(out, expressions[random_below(seed, depth < 3 ? COUNT_OF(expressions) : 3)],
                        seed, depth + 1);
        else
            buffer_add_byte(out, *at);
}

Test(hints, they_hide_no_call_and_no_assignment) {
    static const char *const statements[] = {"@;",
                                             "$ = @;",
                                             "$->$ += @;",
                                             "$.$ <<= @;",
                                             "$ >>= @;",
                                             "$[@] = @;",
                                             "{ $ $ = @; @; }",
                                             "{ $ *$, $; @; }",
                                             "if (@) @;",
                                             "return @;",
                                             "{ $ $[] = {@, @}; }",
                                             "for (int $ = 0; @; ++$) @;",
                                             "case $: break;",
                                             "if (@) goto $; else $;",
                                             "delete $;",
                                             "{ $<$> $(@); }"};
    SourceText source = {0};
    FileTokens file = {0};
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        source.bytes.size = 0;
        buffer_add_text(&source.bytes, "void f() {\n");
        for (int i = 0; i < 400; i++) {
            add_pattern(&source.bytes, statements[random_below(&seed, COUNT_OF(statements))], &seed,
                        0);
            buffer_add_byte(&source.bytes, '\n');
        }
        buffer_add_text(&source.bytes, "}\n");
        source_index(&source);
        file_tokens_read(&file, &source, round % 2 ? STR("a.c") : STR("a.cc"));
        expect_same_mentions(&file, round);
    }
    file_tokens_free(&file);
    source_free(&source);
}
