/* Which coverage is left out: by path, by function name, and by what the source text says. */
#ifndef COVLAP_MERGE_FILTER_H
#define COVLAP_MERGE_FILTER_H

#include "base/error.h"
#include "base/notice.h"
#include "model/coverage.h"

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

/* Everything is borrowed. A zeroed one keeps all but what markers exclude. */
typedef struct {
    /* Globs in which `*` crosses `/`. Each is tried on the absolute path and, unless
     * `whole_path_globs`, on the name from the root and on each folder above the file. */
    TextList include, exclude;
    bool whole_path_globs;
    TextList within;      /* if any: keep only files under one of these absolute folders */
    TextList all_sources; /* globs of files under the root to add with no records */
    TextList exclude_functions, exclude_lines, exclude_branches; /* regular expressions */
    const char *marker_patterns[MARKER_COUNT]; /* expressions that replace the usual markers */
    bool no_markers;
    bool no_exception_branches;
    bool no_branches, no_functions, no_conditions;
    bool paths_as_given; /* normalise and map paths, but do not look for the files elsewhere */
} FilterOptions;

#endif
