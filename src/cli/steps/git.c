#include "cli/steps/git.h"

#include "base/child.h"
#include "base/path.h"
#include "read/patch/patch_reader.h"

static const NoticeKind untracked_notice = {
    .id = "since-untracked",
    .cause = "measured files are unknown to git, so they are no part of the change",
    .remedy = "if they are new, run git add -N on them; if generated, list them in .gitignore",
    .expected = true,
};

/* `arguments` ends in NULL. */
static Child *start_git(Run *run, const char *const *arguments, const char *name) {
    TextList argv = {0};
    VECTOR_PUSH(&argv, "git");
    VECTOR_PUSH(&argv, "-C");
    VECTOR_PUSH(&argv, run->root->text);
    do
        VECTOR_PUSH(&argv, *arguments);
    while (*arguments++);
    Child *git =
        child_start(argv.items, name, "install git, or give the diff with --patch", &run->error);
    VECTOR_FREE(&argv);
    return git;
}

static const Name *from_root(Run *run, Buffer *scratch, Str path) {
    return name_intern(run->names, path_normalise(scratch, name_str(run->root), path));
}

const Name *git_top_folder(Run *run) {
    static const char *const arguments[] = {"rev-parse", "--show-cdup", NULL};
    Child *git = start_git(run, arguments, "git rev-parse");
    if (!git)
        return NULL;
    Str way_up = {0};
    Buffer scratch = {0};
    bool ok = input_read_all(child_output(git), &way_up, &run->error);
    const Name *top = ok ? from_root(run, &scratch, str_trim(way_up)) : NULL;
    buffer_free(&scratch);
    return child_finish(git, ok, &run->error) ? top : NULL;
}

bool git_read_diff(Run *run, const char *revision, Patch *patch) {
    Str start = str_from(revision);
    bool from_merge_base = str_strip_suffix(&start, STR("..."));
    /* The user's git configuration must not change the format. */
    static const char *const format[] = {
        "diff",           "--no-color",       "--no-ext-diff",   "--no-textconv",  "--no-relative",
        "--find-renames", "--submodule=diff", "--src-prefix=a/", "--dst-prefix=b/"};
    TextList arguments = {0};
    VECTOR_APPEND(&arguments, format, COUNT_OF(format));
    if (from_merge_base)
        VECTOR_PUSH(&arguments, "--merge-base");
    VECTOR_PUSH(&arguments, name_intern(run->names, start)->text);
    VECTOR_PUSH(&arguments, "--");
    VECTOR_PUSH(&arguments, NULL);
    Child *git = start_git(run, arguments.items, "git diff");
    VECTOR_FREE(&arguments);
    if (!git)
        return false;
    /* A git that fails leaves an empty diff, which is then not worth a notice. */
    Notices *notices = notices_new();
    bool read = patch_read(child_output(git), run->names, notices, patch, &run->error);
    bool ok = child_finish(git, read, &run->error);
    if (ok)
        notices_absorb(run->notices, notices);
    notices_free(notices);
    return ok;
}

bool git_note_untracked(Run *run, const Coverage *coverage) {
    static const char *const arguments[] = {"ls-files", "--others", "--exclude-standard", "-z",
                                            NULL};
    Child *git = start_git(run, arguments, "git ls-files");
    if (!git)
        return false;
    Str list = {0};
    Buffer scratch = {0};
    bool ok = input_read_all(child_output(git), &list, &run->error);
    for (Str path; ok && str_next_field(&list, '\0', &path);)
        if (coverage_find(coverage, from_root(run, &scratch, path)))
            notices_add(run->notices, &untracked_notice, 1, "%.*s", STR_SHOWN(path));
    buffer_free(&scratch);
    return child_finish(git, ok, &run->error);
}
