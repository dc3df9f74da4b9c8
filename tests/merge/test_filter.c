#include "merge/filter.h"
#include "support.h"

static Str verdict(const FilterOptions *options, const char *path) {
    return str_from(
        filter_rejects_path(options, STR("/tests/root"), str_from(path), &(TextList){0}));
}

Test(filter, globs_see_the_name_from_the_root_and_its_folders) {
    static const char *const cases[][3] = {
        {"vendor", "/tests/root/vendor/x/a.c", "--exclude"},
        {"./vendor/", "/tests/root/vendor/a.c", "--exclude"},
        {"vendor", "/tests/root/vendors/a.c", ""},
        {"src/*.h", "/tests/root/src/deep/a.h", "--exclude"},
        {"/usr", "/usr/lib/a.h", "--exclude"},
        {"tests", "/tests/root/a.c", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FilterOptions options = {.exclude = {(const char *[]){cases[i][0]}, 1, 1}};
        EXPECT_TEXT(verdict(&options, cases[i][1]), cases[i][2]);
        options.whole_path_globs = true;
        EXPECT_TEXT(verdict(&options, cases[i][1]), "");
    }
}

Test(filter, a_file_must_pass_every_rule) {
    FilterOptions options = {.within = {(const char *[]){"/tests/root"}, 1, 1},
                             .include = {(const char *[]){"*.c", "*.h"}, 2, 2},
                             .exclude = {(const char *[]){"b.*"}, 1, 1}};
    EXPECT_TEXT(verdict(&options, "/tests/root/a.h"), "");
    EXPECT_TEXT(verdict(&options, "/tests/root2/a.c"), "outside the project");
    EXPECT_TEXT(verdict(&options, "/tests/root/a.py"), "--include");
    EXPECT_TEXT(verdict(&options, "/tests/root/b.c"), "--exclude");
}
