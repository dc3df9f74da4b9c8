#include "merge/option_checks.h"

#include "base/file.h"
#include "base/path.h"

const NoticeKind unused_pattern_notice = {"unused-pattern", "patterns matched nothing",
                                          "correct or remove them", NOTICE_ODD};
static const NoticeKind partial_pattern = {
    "partial-pattern", "patterns matched nothing, though lcov 2 would match them inside a path",
    "put a * before and after them", NOTICE_ODD};
static const NoticeKind outside_root = {
    "outside-root", "most sources lie outside the root, so they go by their absolute paths",
    "name the project's top folder with --root", NOTICE_EXPECTED};

/* A root need not exist, since it may be that of another machine; but then it must fit a file. */
void check_root(const Assembly *assembly, const Coverage *coverage) {
    size_t inside = 0, outside = 0;
    Str top = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        inside += file->name.size != file->path->size;
        if (!file->has_source || !path_is_absolute(file->name) || is_system_header(file->name))
            continue;
        top = outside++ == 0 ? path_folder(file->name) : top;
        while (top.size > 1 && !path_is_within(file->name, top, NULL))
            top = path_folder(top);
    }
    notices_add(assembly->notices, &unused_pattern_notice,
                inside == 0 && !is_folder(assembly->root->text), "--root '%s'",
                assembly->root->text);
    if (assembly->filter->root_is_guessed && outside > inside)
        notices_add(assembly->notices, &outside_root, outside,
                    "the root is %s, and they are in %.*s", assembly->root->text, STR_SHOWN(top));
}

static bool is_used(const Assembly *assembly, const Placements *placements, const char *glob) {
    bool used = false;
    /* Other names cost a system call each, so they come second. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < placements->count && !used; i++) {
            const Placement *placement = &placements->items[i];
            TextList aliases = pass ? placements_aliases(assembly, placement, 1) : (TextList){0};
            used = filter_glob_matches_file(assembly->filter, glob, name_str(assembly->root),
                                            name_str(placement->resolved.path), &aliases);
            VECTOR_FREE(&aliases);
        }
    return used;
}

static void check_globs(const Assembly *assembly, const Placements *placements,
                        const TextList *globs, const char *option) {
    Buffer loose = {0};
    VECTOR_EACH (const char *const, glob, globs) {
        if (is_used(assembly, placements, *glob))
            continue;
        loose.size = 0;
        buffer_format(&loose, "*%s*", *glob);
        if (assembly->filter->whole_path_globs &&
            is_used(assembly, placements, buffer_text(&loose)))
            notices_add(assembly->notices, &partial_pattern, 1, "'%s'", *glob);
        else
            notices_add(assembly->notices, &unused_pattern_notice, 1, "%s '%s'", option, *glob);
    }
    buffer_free(&loose);
}

void check_globs_are_used(const Assembly *assembly, const Placements *placements) {
    check_globs(assembly, placements, &assembly->filter->include, "--include");
    check_globs(assembly, placements, &assembly->filter->exclude, "--exclude");
    check_globs(assembly, placements, &assembly->filter->test_code, "--test-code");
}

void check_regex_is_used(const Assembly *assembly, const Regex *regex, const char *option) {
    TextList unused = {0};
    regex_list_unused(regex, &unused);
    VECTOR_EACH (const char *const, pattern, &unused)
        notices_add(assembly->notices, &unused_pattern_notice, 1, "%s '%s'", option, *pattern);
    VECTOR_FREE(&unused);
}
