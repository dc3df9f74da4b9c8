#include "base/child.h"
#include "support.h"

static Child *start_script(const char *script) {
    Error error;
    Child *child = child_start((const char *[]){"sh", "-c", script, NULL}, "in", "", &error);
    cr_assert_not_null(child, "%s", error.message);
    return child;
}

Test(child, arguments_reach_the_program_as_they_are) {
    Error error;
    Child *child = child_start((const char *[]){"echo", "$HOME; *", NULL}, "in", "", &error);
    Str all;
    cr_assert(input_read_all(child_output(child), &all, &error));
    EXPECT_TEXT(all, "$HOME; *\n");
    cr_expect(child_finish(child, true, &error));
}

Test(child, a_missing_program_is_named_with_the_remedy) {
    Error error;
    cr_assert_null(child_start((const char *[]){"no-such-tool", NULL}, "in", "get it", &error));
    EXPECT_MESSAGE(&error, "in: cannot run no-such-tool: No such file or directory; get it");
}

Test(child, a_failure_tells_how_the_program_ended) {
    static const char *const cases[][2] = {
        {"echo data; echo 'no\nluck' >&2; exit 3", "in: sh failed with exit status 3: no luck"},
        {"kill -KILL $$", "in: sh was killed by signal 9"},
        {"seq 100000 >&2; exit 1", "99999 100000"}, /* more than a pipe holds */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        cr_assert_not(child_finish(start_script(cases[i][0]), true, &error));
        EXPECT_MESSAGE(&error, cases[i][1]);
    }
}

Test(child, a_reader_that_gives_up_stops_the_program_and_keeps_its_own_error) {
    Error error = {"bad record"};
    cr_assert_not(child_finish(start_script("exec yes"), false, &error));
    EXPECT_TEXT(str_from(error.message), "bad record");
}
