/* The parts of covered lines that never ran, from a file's regions. */
#ifndef COVLAP_ANALYZE_UNRUN_H
#define COVLAP_ANALYZE_UNRUN_H

#include "model/records.h"

/* Columns count bytes from 1. The end is exclusive, and may lie past the text. */
typedef struct {
    uint32_t line, column, end_column;
} LineSpan;

typedef VECTOR(LineSpan) LineSpans;

/* Replaces the contents with spans that are in order and disjoint. */
void unrun_spans_find(LineSpans *spans, const Records *records);

#endif
