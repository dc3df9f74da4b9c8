/* Gaps for people, editors and code-review tools. Each function appends a whole document. */
#ifndef COVLAP_EMIT_GAPS_FORMATS_H
#define COVLAP_EMIT_GAPS_FORMATS_H

#include "emit/table_format.h"
#include "model/accepted.h"
#include "model/explanation.h"

/* A few lines for each cause, up to TableStyle.top. `names_inputs` says that the user named some.
 */
void gaps_write_text(Buffer *out, const GapList *list, bool names_inputs, TableStyle style);
/* SARIF 2.1.0. File names that are relative start at `root`. */
void gaps_write_sarif(Buffer *out, const GapList *list, size_t top, Str root);

void explanation_write_text(Buffer *out, const Explanation *explanation, bool color);
/* In any other format. */
void explanation_write_tables(Buffer *out, const Explanation *explanation, TableFormat format);

/* The entries are ordered by description, so that the file changes little from run to run. */
void accepted_write(Buffer *out, const Accepted *accepted);

/* What GitHub shows of one step, and accepts in one file. */
enum { MAX_ANNOTATIONS = 10, MAX_SARIF_RESULTS = 25000 };

static inline size_t top_of(size_t count, size_t top) {
    return top > 0 && top < count ? top : count;
}

/* The listed gaps: the first of each cause, and then the rest. The caller frees the vector. */
GapPointers gaps_heads_first(const GapList *list);
/* Where an annotation goes: a guard or a function's first line, and never all that it hides. */
GapPlace gap_annotated_place(const Gap *gap);

#endif
