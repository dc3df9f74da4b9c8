#include "base/path.h"
#include "support.h"

Test(path, normalising) {
    static const char *const cases[][3] = {
        {"", "", "."},
        {"", "./a//b/./c/", "a/b/c"},
        {"", "a/..", "."},
        {"", "a/../../../b", "../../b"},
        {"", "/../a", "/a"},
        {"", "a/.../..b", "a/.../..b"},
        {"", "c:\\job\\..\\..\\a.c", "C:/a.c"},
        {"/build/x", "../a.c", "/build/a.c"},
        {"/build", "/src/a.c", "/src/a.c"},
        {"/build", "D:/a.c", "D:/a.c"},
        {"..", "../a.c", "../../a.c"},
    };
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(path_normalise(&out, str_from(cases[i][0]), str_from(cases[i][1])),
                    cases[i][2]);
    buffer_free(&out);
}

Test(path, a_normalised_absolute_path_is_clean_and_stays_as_it_is) {
    static const char *const pieces[] = {"/", "\\", "../", "./", "a/", "bc/"};
    Buffer path = {0}, once = {0}, twice = {0};
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        path.size = 0;
        for (uint32_t left = random_below(&seed, 12); left > 0; left--)
            buffer_add_text(&path, pieces[random_below(&seed, COUNT_OF(pieces))]);
        Str result = path_normalise(&once, STR("/top"), buffer_str(&path));
        cr_assert(result.data[0] == '/' && !strpbrk(result.data, ".\\") &&
                      !strstr(result.data, "//"),
                  "%s gave %s", buffer_text(&path), result.data);
        EXPECT_TEXT(path_normalise(&twice, STR("/other"), result), result.data);
    }
    buffer_free(&path);
    buffer_free(&once);
    buffer_free(&twice);
}

Test(path, within_takes_whole_folders) {
    Str rest;
    cr_assert(path_is_within(STR("/src/a/b.c"), STR("/src"), &rest));
    EXPECT_TEXT(rest, "a/b.c");
    cr_assert(path_is_within(STR("/src"), STR("/"), &rest));
    EXPECT_TEXT(rest, "src");
    cr_assert(path_is_within(STR("/src"), STR("/src"), &rest));
    EXPECT_TEXT(rest, "");
    cr_expect_not(path_is_within(STR("/src2/a.c"), STR("/src"), NULL));
    cr_expect_not(path_is_within(STR("/src"), STR(""), NULL));
}

Test(path, a_shared_suffix_is_whole_components) {
    Str a = STR("/ci/mylib/x/a.c"), b = STR("lib/x/a.c");
    cr_expect_eq(path_strip_shared_suffix(&a, &b), 2);
    EXPECT_TEXT(a, "/ci/mylib");
    EXPECT_TEXT(b, "lib");
    a = b = STR("/x/a.c");
    cr_expect_eq(path_strip_shared_suffix(&a, &b), 2);
    EXPECT_TEXT(a, "/");
}
