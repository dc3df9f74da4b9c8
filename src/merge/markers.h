/* Reads what a source file's markers, and the patterns on its text, exclude. */
#ifndef COVLAP_MERGE_MARKERS_H
#define COVLAP_MERGE_MARKERS_H

#include "base/notice.h"
#include "base/regex.h"
#include "merge/filter.h"
#include "model/coverage.h"
#include "model/source.h"

/* Each of these is about one source line. */
enum {
    EXCLUDE_LINE = 1,
    EXCLUDE_BRANCHES = 2,
    EXCLUDE_EXCEPTION_BRANCHES = 4,
    EXCLUDE_FUNCTION = 8,      /* functions that start here, with their lines */
    EXCLUDE_ARMS_INTO = 16,    /* arms that lead here */
    EXCLUDE_UNTAKEN_ARMS = 32, /* if the line has as many as its marker says */
    EXCLUDE_UNREACHABLE = 64,  /* a hit here is worth a notice */
};

/* Indexed by line. Empty if the source excludes nothing. */
typedef VECTOR(uint8_t) LineMarks;

static inline unsigned marks_at(const LineMarks *marks, uint32_t line) {
    return line < marks->count ? marks->items[line] : 0;
}

/* Compiled from FilterOptions. Any may be NULL. */
typedef struct {
    bool markers, only_written_branches;
    Regex *replaced[MARKER_COUNT];
    Regex *lines, *branches;
} MarkerRules;

bool marker_rules_compile(MarkerRules *rules, const FilterOptions *options, Notices *notices,
                          Error *error);
void marker_rules_free(MarkerRules *rules);
bool marker_rules_need_source(const MarkerRules *rules);

void markers_scan(const MarkerRules *rules, const SourceText *source, const FileCoverage *file,
                  Notices *notices, LineMarks *marks);

#endif
