#include "base/regex.h"
#include "support.h"

Test(regex, alternatives_keep_their_own_groups_and_flags) {
    TextList patterns = {(const char *[]){"(?i)(a)\\1", "(b)\\1$"}, 2, 2};
    Regex *regex;
    Error error;
    cr_assert(regex_compile_any(&patterns, NULL, &regex, &error));
    cr_expect(regex_matches(regex, STR("xAa")) && regex_matches(regex, str_take(STR("bbx"), 2)));
    cr_expect_not(regex_matches(regex, STR("BB")) || regex_matches(regex, (Str){0}));
    regex_free(regex);
}

Test(regex, a_bad_pattern_is_named) {
    TextList patterns = {(const char *[]){"good", "a(b"}, 2, 2};
    Regex *regex;
    Error error;
    cr_assert(!regex_compile_any(&patterns, NULL, &regex, &error) && regex == NULL);
    EXPECT_MESSAGE(&error, "'a(b' at offset 3");
}

Test(regex, a_name_too_long_for_the_jit_stack_still_matches) {
    Error error;
    Regex *regex = regex_compile("^(a|b)*c", NULL, &error);
    Buffer name = {0};
    buffer_add_repeated(&name, 'a', 20000);
    buffer_add_byte(&name, 'c');
    cr_expect(regex_matches(regex, buffer_str(&name)));
    buffer_free(&name);
    regex_free(regex);
}
