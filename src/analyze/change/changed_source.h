/* What a file's source text says about a change, beyond the diff's line numbers. */
#ifndef COVLAP_ANALYZE_CHANGE_CHANGED_SOURCE_H
#define COVLAP_ANALYZE_CHANGE_CHANGED_SOURCE_H

#include "analyze/change/pairing.h"
#include "source/statements.h"

/* A zeroed one is empty. It can be filled again and again. The ranges are ordered and disjoint. */
typedef struct {
    SourceText source;
    Statements statements;
    bool has_text;
    /* For each statement that was edited only on lines without a count, the line that has it. */
    LineRanges counted_lines;
    LineRanges edited_statements; /* those of several lines */
    LineRanges unused_functions;  /* still written, but the compiler no longer emits them */
    bool adds_statements;         /* without text or a known language: whether it may */
    bool adds_decision;
    /* The first added line of each function that has no counts, and all such statements. */
    Indices added_unused;
    uint64_t added_unused_count;
} ChangedSource;

/* `pair->path` is the file to read. */
void changed_source_read(ChangedSource *changed, const SourceProvider *sources,
                         const FilePair *pair);
void changed_source_free(ChangedSource *changed);

#endif
