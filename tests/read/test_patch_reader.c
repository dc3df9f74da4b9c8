#include <criterion/criterion.h>

#include "base/buffer.h"
#include "read/patch/patch_reader.h"

/* The patch as "OLD>NEW -LINE,COUNT+LINE,COUNT ...;" for each file, or "failed". */
static void describe(Str diff, Buffer *out) {
    NamePool *names = name_pool_new();
    Notices *notices = notices_new();
    Input *input = input_from_memory(diff, "diff");
    Patch patch;
    Error error;
    out->size = 0;
    if (!patch_read(input, names, notices, &patch, &error))
        buffer_add_text(out, "failed");
    VECTOR_EACH (const FilePatch, file, &patch.files) {
        buffer_format(out, "%s>%s", name_str(file->old_path).data, name_str(file->new_path).data);
        VECTOR_EACH (const Edit, edit, &file->edits)
            buffer_format(out, " -%u,%u+%u,%u", edit->old_line, edit->removed, edit->new_line,
                          edit->added);
        buffer_add_byte(out, ';');
    }
    patch_free(&patch);
    input_close(input);
    notices_free(notices);
    name_pool_free(names);
}

static void expect_patch(const char *diff, const char *expected) {
    Buffer out = {0};
    describe(str_from(diff), &out);
    cr_expect_str_eq(buffer_text(&out), expected);
    buffer_free(&out);
}

#define FROM "From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001\n"
#define CREATES_X                                                                                  \
    "diff --git a/x b/x\nnew file mode 100644\n--- /dev/null\n+++ b/x\n@@ -0,0 +1,2 @@\n+1\n+2\n"
#define RENAMES(from, to) "diff --git a/" from " b/" to "\nrename from " from "\nrename to " to "\n"

Test(patch_reader, a_count_left_out_is_one) {
    expect_patch("--- x\n+++ x\n@@ -3,2 +2,0 @@\n-a\n-b\n@@ -10 +8,3 @@\n-c\n+d\n+e\n+f\n",
                 "x>x -3,2+3,0 -10,1+8,3;");
}

Test(patch_reader, quoted_names) {
    expect_patch("diff --git \"a/\\303\\251\\t\" \"b/\\303\\251\\t\"\n--- \"a/\\303\\251\\t\"\n"
                 "+++ \"b/\\303\\251\\t\"\n@@ -1 +0,0 @@\n-a\n",
                 "\303\251\t>\303\251\t -1,1+1,0;");
}

Test(patch_reader, a_series_follows_renames) {
    expect_patch(FROM CREATES_X "-- \n2.39.5\n\n" FROM RENAMES("x", "y"), ">y -1,0+1,2;");
    expect_patch(FROM RENAMES("a", "b") RENAMES("c", "d") FROM RENAMES("b", "d") RENAMES("d", "b"),
                 "a>d;c>b;");
}

Test(patch_reader, a_file_that_comes_and_goes_is_no_change) {
    expect_patch(FROM CREATES_X FROM
                 "diff --git a/x b/x\n--- a/x\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-1\n-2\n",
                 "");
}

Test(patch_reader, a_diff_cut_inside_a_hunk_fails) {
    Str whole = STR(CREATES_X);
    Buffer out = {0};
    for (size_t size = str_find(whole, STR("/dev")) + 1; size <= str_find(whole, STR("+2\n"));
         size++) {
        describe(str_take(whole, size), &out);
        cr_expect_str_eq(buffer_text(&out), "failed", "cut at %zu", size);
    }
    buffer_free(&out);
}
