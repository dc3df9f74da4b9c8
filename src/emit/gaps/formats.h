/* Gaps for people, editors and code-review tools. Each function appends a whole document. */
#ifndef COVLAP_EMIT_GAPS_FORMATS_H
#define COVLAP_EMIT_GAPS_FORMATS_H

#include "emit/table_format.h"
#include "model/accepted.h"

/* A few lines for each gap, up to TableStyle.top. */
void gaps_write_text(Buffer *out, const GapList *list, TableStyle style);
/* FILE:LINE: warning: ..., as compilers print it. With a `top` of 0, all of them. */
void gaps_write_gnu(Buffer *out, const GapList *list, size_t top);
/* Workflow commands that GitHub Actions turns into annotations. */
void gaps_write_github(Buffer *out, const GapList *list, size_t top);
/* SARIF 2.1.0. File names that are relative start at `root`. */
void gaps_write_sarif(Buffer *out, const GapList *list, size_t top, Str root);

/* Gives an entry the description of a gap, in the arena. */
void accepted_describe(AcceptedGap *entry, const Gap *gap, Arena *arena);
/* The entries are ordered by description, so that the file changes little from run to run. */
void accepted_write(Buffer *out, const Accepted *accepted);

static inline size_t gaps_shown(const GapList *list, size_t top) {
    return top > 0 && top < list->gaps.count ? top : list->gaps.count;
}

#endif
