#include "emit/line_ratio.h"

static const NoticeKind stray_branches = {
    "branches-not-exported", "branches on lines without a count are not in the XML export",
    "--format lcov2 and --format json keep them", true};

Tally line_ratio(const BranchCounts *branches, uint32_t line, size_t *next) {
    Tally tally = {0};
    for (; *next < branches->count && branches->items[*next].line <= line; ++*next) {
        const BranchCount *arm = &branches->items[*next];
        if (arm->line == line && !(arm->flags & BRANCH_UNREACHABLE)) {
            tally.found++;
            tally.hit += arm->taken > 0;
        }
    }
    return tally;
}

void line_ratio_notice_strays(const Export *export) {
    VECTOR_EACH (const FileCoverage, file, &export->dataset->coverage.files) {
        size_t strays = 0;
        VECTOR_EACH (const BranchCount, arm, &file->records.branches)
            strays += line_find(&file->records.lines, arm->line) == NULL;
        notices_add(export->notices, &stray_branches, strays, "%.*s", STR_SHOWN(file->name));
    }
}
