#include "merge/cross_check.h"

static const NoticeKind source_versions = {
    "source-versions", "inputs were recorded from different versions of a source file",
    "merge only runs of one revision, or compare them with --baseline", NOTICE_FAILS_GATES};
static const NoticeKind moved_function = {
    "moved-function", "inputs disagree on where a function starts; the lowest line is used",
    "merge only runs of one revision and one set of build options", NOTICE_FAILS_GATES};
static const NoticeKind idle_function = {
    "function-without-lines", "functions were called, yet none of their lines ran",
    "the counts are kept as they are; check the tool that wrote them", NOTICE_ODD};
static const NoticeKind lower_bound = {
    "branch-lower-bound",
    "merged branch coverage is a lower bound, because these inputs give a ratio for each line and "
    "do not say which arms were taken",
    "merge in the producing tool, or have it write lcov", NOTICE_EXPECTED};

static const NoticeKind counters_beside_reports = {
    "counters-beside-reports",
    "a build tree's counters were added to reports on the same files, which may hold them already",
    "if the tree is given only for its flow graphs, name it with --notes", NOTICE_EXPECTED};

static bool has_only_unhit_lines(const LineCounts *lines, const FunctionCount *function) {
    size_t first = lines_from(lines, function->line), at = first;
    for (; at < lines->count && lines->items[at].line <= function->end_line; at++)
        if (lines->items[at].count > 0)
            return false;
    return at > first;
}

void cross_check(const FileSum *sum, const FileCoverage *file, Notices *notices) {
    unsigned clashes = sum->total.clashes;
    const char *name = file->name.data;
    notices_add(notices, &source_versions, (clashes & (CLASH_CHECKSUM | CLASH_VERSION)) != 0, "%s",
                name);
    notices_add(notices, &lower_bound, (clashes & CLASH_ANONYMOUS_ARMS) != 0, "%s", name);
    notices_add(notices, &counters_beside_reports,
                (sum->origins & FROM_TREE_WITH_COUNTERS) && (sum->origins & FROM_REPORT), "%s",
                name);
    /* Conditional compilation and inlining cause both of the following in sound compiler data. */
    if (sum->origins & FROM_NOTES)
        return;
    notices_add(notices, &moved_function, (clashes & CLASH_FUNCTION_LINE) != 0, "%s", name);
    VECTOR_EACH (const FunctionCount, function, &file->records.functions) {
        if (function->hits > 0 && function->end_line != 0 &&
            has_only_unhit_lines(&file->records.lines, function)) {
            notices_add(notices, &idle_function, 1, "%s:%u", name, function->line);
            return;
        }
    }
}
