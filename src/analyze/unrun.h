/* The parts of covered lines that never ran, from a file's regions. */
#ifndef COVLAP_ANALYZE_UNRUN_H
#define COVLAP_ANALYZE_UNRUN_H

#include "model/records.h"
#include "model/source.h"

/* Columns count bytes from 1. The end is exclusive, and may lie past the text. */
typedef struct {
    uint32_t line, column, end_column;
} LineSpan;

typedef VECTOR(LineSpan) LineSpans;

/* Replaces the contents with spans that are in order and disjoint, and hold some text. */
void unrun_spans_find(LineSpans *spans, const Records *records, const SourceText *source);
/* Without white space at its ends. */
Str line_span_text(const LineSpan *span, const SourceText *source);

#endif
