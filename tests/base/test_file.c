#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "support.h"

TestSuite(file, .init = enter_empty_folder, .fini = leave_empty_folder);

static void expect_contents(const char *path, const char *expected) {
    Buffer contents = {0};
    Error error;
    cr_assert(file_read(path, 100, &contents, &error), "%s", error.message);
    EXPECT_WRITTEN(&contents, expected);
}

static void note_file(void *seen, Str path) {
    buffer_format(seen, "%s;", path.data);
}

static void expect_files(const char *top, bool follow_links, const char *expected) {
    Buffer seen = {0};
    Error error;
    FolderVisitor visitor = {.file = note_file, .context = &seen, .follow_links = follow_links};
    cr_assert(folder_walk(top, &visitor, &error));
    EXPECT_WRITTEN(&seen, expected);
}

Test(file, only_regular_files_within_the_limit_are_read) {
    write_file("five", "12345");
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    static const char *const cases[][2] = {
        {"five", "five: larger than the limit"},
        {"pipe", "pipe: not a regular file"},
        {".", "not a regular file"},
        {"missing", "missing: cannot open"},
    };
    Buffer contents = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_not(file_read(cases[i][0], 4, &contents, &error));
        EXPECT_MESSAGE(&error, cases[i][1]);
    }
    cr_assert(file_read("five", 5, &contents, &error));
    EXPECT_WRITTEN(&contents, "12345");
}

Test(file, a_walk_finds_a_file_once_and_by_its_real_name) {
    write_file("top/real/a", "");
    write_file("top/.git/HEAD", "");
    cr_assert(symlink("real", "top/alias") == 0 && symlink("..", "top/real/up") == 0);
    expect_files("top", true, "top/real/a;");
    expect_files("top/", false, "top/real/a;");
}

Test(file, a_walk_follows_links_to_folders_only_when_asked) {
    write_file("elsewhere/a", "");
    cr_assert(mkdir("top", 0700) == 0 && symlink("../elsewhere", "top/link") == 0);
    expect_files("top", true, "top/link/a;");
    expect_files("top", false, "");
}

Test(file, output_replaces_its_target_only_when_kept) {
    write_file("out", "earlier");
    Error error;
    Output *kept = output_open("out", &error), *dropped = output_open("out", &error);
    cr_assert(output_write(kept, STR("kept"), &error) &&
              output_write(dropped, STR("dropped"), &error));
    cr_expect_not(output_close(dropped, false, &error));
    expect_contents("out", "earlier");
    cr_expect(output_close(kept, true, &error));
    expect_contents("out", "kept");
    expect_files(".", false, "./out;");
}

Test(file, output_that_cannot_take_its_place_leaves_nothing) {
    Error error;
    Output *output = output_open("out", &error);
    write_file("out/mine", "");
    cr_assert_not(output_close(output, true, &error));
    EXPECT_MESSAGE(&error, "out: cannot replace");
    cr_assert_null(output_open("out", &error));
    EXPECT_MESSAGE(&error, "out: cannot write");
    expect_files(".", false, "./out/mine;");
}
