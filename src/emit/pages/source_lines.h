/* The lines of a source page. They are made a block at a time, while the page is rendered. */
#ifndef COVLAP_EMIT_PAGES_SOURCE_LINES_H
#define COVLAP_EMIT_PAGES_SOURCE_LINES_H

#include "emit/site/page_writer.h"

/* It uses the writer's source, highlighter and arena. */
typedef struct {
    PageWriter *writer;
    const SiteFile *file;
    uint32_t text_lines;
    Indices others; /* the numbers past the text that are listed too, in order */
    size_t count;   /* of both */
    LineSpans unrun;
    Value **remarks; /* for each listed line; NULL until one has any */
    Listing listing;
    size_t next_block;
    LineStatus last_status; /* the last that was not plain */
} SourceLines;

/* Loads the source, and sets the page's values that tell of the lines. The file's marks are final.
 * `lines` must stay in place until the page is written. */
void source_lines_open(SourceLines *lines, PageWriter *writer, const SiteFile *file, Value *values);
void source_lines_free(SourceLines *lines);

/* 0 if none is listed. */
uint32_t source_lines_last(const SourceLines *lines);
/* What features say about a listed line. */
Value *source_lines_remarks(SourceLines *lines, uint32_t number);

#endif
