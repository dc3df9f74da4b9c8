/* Gaps as messages at lines of the source, for editors and for GitHub. A change adds what it left
 * without counts, which is in no gap. */
#ifndef COVLAP_EMIT_GAPS_ANNOTATIONS_H
#define COVLAP_EMIT_GAPS_ANNOTATIONS_H

#include "analyze/change/change.h"
#include "base/buffer.h"
#include "model/cause.h"

typedef struct {
    const GapList *gaps;  /* NULL, for gnu only: none */
    const Change *change; /* may be NULL */
    size_t top;           /* 0: all */
} Annotations;

/* FILE:LINE: warning: ..., as compilers print it, with FILE as it opens from `folder`. */
void annotations_write_gnu(Buffer *out, Annotations annotations, Str root, Str folder);
/* Workflow commands that GitHub Actions turns into annotations. */
void annotations_write_github(Buffer *out, Annotations annotations);

#endif
