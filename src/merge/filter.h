/* Which coverage is left out: by path, by function name, and by what the source text says. */
#ifndef COVLAP_MERGE_FILTER_H
#define COVLAP_MERGE_FILTER_H

#include "base/regex.h"
#include "base/str.h"
#include "base/vector.h"

typedef enum {
    MARKER_LINE,
    MARKER_START,
    MARKER_STOP,
    MARKER_BRANCH_LINE,
    MARKER_BRANCH_START,
    MARKER_BRANCH_STOP,
    MARKER_EXCEPTION_LINE,
    MARKER_EXCEPTION_START,
    MARKER_EXCEPTION_STOP,
    MARKER_COUNT
} Marker;

typedef struct {
    Regex *pattern;
    const char *replacement;
    bool everywhere;
} Substitution;

typedef VECTOR(Substitution) Substitutions;

/* Everything is borrowed. A zeroed one keeps all but what markers exclude. */
typedef struct {
    /* Globs in which `*` crosses `/`. Each is tried on the name from the root, on each folder in
     * that name and, if it holds a slash, on the absolute path. With `whole_path_globs`, all are
     * tried on the absolute path alone. */
    TextList include, exclude;
    TextList test_code; /* globs that replace the conventional test files */
    bool whole_path_globs;
    bool exclude_test_code;
    TextList within; /* if any: keep only files under one of these absolute folders */
    /* Optional, from any thread: false leaves out the file with this name from the root. */
    bool (*keep_file)(const void *context, Str name);
    const void *keep_context;
    TextList all_sources; /* globs of files under the root to add with no records */
    TextList exclude_functions, exclude_lines, exclude_branches; /* regular expressions */
    const char *marker_patterns[MARKER_COUNT]; /* expressions that replace the usual markers */
    bool no_markers;
    bool no_exception_branches;
    bool keep_lone_arms; /* as lcov 1.16: exception arms go without the arm beside them */
    bool no_branches, no_functions, no_conditions;
    bool only_written_branches; /* as lcov's filter: not on a line whose text has no condition */
    bool root_is_guessed;
    Substitutions substitutions; /* for each path, in turn, before anything else */
    bool paths_as_given; /* normalise and map paths, but do not look for the files elsewhere */
} FilterOptions;

/* Why the options leave out a normalised path, as a static string; NULL if they keep it. Globs also
 * match the file's other names, such as with links resolved. */
const char *filter_rejects_path(const FilterOptions *options, Str root, Str path,
                                const TextList *aliases);

static inline bool filter_keeps_path(const FilterOptions *options, Str root, Str path) {
    return filter_rejects_path(options, root, path, &(TextList){0}) == NULL;
}

/* Whether all of the file is test code, going by its path. */
bool filter_is_test_file(const FilterOptions *options, Str root, Str path);

/* Whether one glob matches, in the way that FilterOptions describes. */
bool filter_glob_matches(const FilterOptions *options, const char *glob, Str root, Str path);
bool filter_glob_matches_file(const FilterOptions *options, const char *glob, Str root, Str path,
                              const TextList *aliases);

#endif
