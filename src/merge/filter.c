#include "merge/filter.h"

#include <fnmatch.h>

#include "base/path.h"
#include "source/test_code.h"

/* The path itself or a folder above it. The text is restored afterwards. */
static bool matches_path_or_folder(const char *glob, char *path) {
    bool matches = fnmatch(glob, path, 0) == 0;
    for (char *slash = path; !matches && (slash = strchr(slash, '/')) != NULL; slash++) {
        *slash = '\0';
        matches = fnmatch(glob, path, 0) == 0;
        *slash = '/';
    }
    return matches;
}

bool filter_glob_matches(const FilterOptions *options, const char *glob, Str root, Str path) {
    char *whole = str_duplicate(path);
    /* Folders above the root must not match "*test*", or a checkout's place would matter. */
    bool on_whole_path = options->whole_path_globs || strchr(glob, '/') != NULL;
    bool matches = on_whole_path && fnmatch(glob, whole, 0) == 0;
    if (!matches && !options->whole_path_globs) {
        Str pattern = str_from(glob), name = path;
        str_strip_prefix(&pattern, STR("./"));
        str_strip_suffix(&pattern, STR("/"));
        if (!path_is_absolute(pattern))
            path_is_within(path, root, &name);
        char *plain = str_duplicate(pattern);
        matches = matches_path_or_folder(plain, whole + (path.size - name.size));
        free(plain);
    }
    free(whole);
    return matches;
}

bool filter_glob_matches_file(const FilterOptions *options, const char *glob, Str root, Str path,
                              const TextList *aliases) {
    VECTOR_EACH (const char *const, alias, aliases)
        if ((strchr(glob, '/') || path_is_within(str_from(*alias), root, NULL)) &&
            filter_glob_matches(options, glob, root, str_from(*alias)))
            return true;
    return filter_glob_matches(options, glob, root, path);
}

static bool any_matches(const FilterOptions *options, const TextList *globs, Str root, Str path,
                        const TextList *aliases) {
    for (size_t i = 0; i < globs->count; i++)
        if (filter_glob_matches_file(options, globs->items[i], root, path, aliases))
            return true;
    return false;
}

bool filter_is_test_file(const FilterOptions *options, Str root, Str path) {
    if (options->test_code.count > 0)
        return any_matches(options, &options->test_code, root, path, &(TextList){0});
    path_is_within(path, root, &path);
    return is_conventional_test_file(path);
}

const char *filter_rejects_path(const FilterOptions *options, Str root, Str path,
                                const TextList *aliases) {
    bool within = options->within.count == 0;
    for (size_t i = 0; i < options->within.count && !within; i++)
        within = path_is_within(path, str_from(options->within.items[i]), NULL);
    if (!within)
        return "outside the project";
    Str name = path;
    path_is_within(path, root, &name);
    if (options->keep_file != NULL && !options->keep_file(options->keep_context, name))
        return "not selected";
    if (options->include.count > 0 && !any_matches(options, &options->include, root, path, aliases))
        return "--include";
    if (options->exclude_test_code && filter_is_test_file(options, root, path))
        return "--exclude-test-code";
    return any_matches(options, &options->exclude, root, path, aliases) ? "--exclude" : NULL;
}
