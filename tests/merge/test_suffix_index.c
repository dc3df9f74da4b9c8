#include "merge/suffix_index.h"
#include "support.h"

TestSuite(suffix_index, .init = enter_empty_folder, .fini = leave_empty_folder);

Test(suffix_index, the_longest_shared_ending_wins_unless_it_is_doubtful) {
    static const char *const files[] = {"top/one/lib/a.c", "top/two/lib/a.c", "top/deep/b.c",
                                        "top/c.c", "top/.cache/d.c"};
    static const struct {
        const char *path;
        bool trusted;
        const char *found;
    } cases[] = {
        {"/ci/two/lib/a.c", false, "top/two/lib/a.c"},
        {"/ci/lib/a.c", false, "ambiguous"},
        {"/ci/b.c", false, ""},
        {"/ci/b.c", true, "top/deep/b.c"},
        {"b.c", false, "top/deep/b.c"},
        {"/ci/c.c", false, "top/c.c"},
        {"d.c", true, ""},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(files[i], "");
    NamePool *names = name_pool_new();
    /* The second lies in the first, and must not make its files ambiguous. */
    const Name *folders[] = {name_intern(names, STR("top")), name_intern(names, STR("top/two"))};
    SuffixIndex *index = suffix_index_new(names, folders, COUNT_OF(folders));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SuffixMatch match = suffix_index_find(index, str_from(cases[i].path), cases[i].trusted);
        EXPECT_TEXT(match.ambiguous ? STR("ambiguous") : name_str(match.path), cases[i].found);
    }
    suffix_index_free(index);
    name_pool_free(names);
}
