/* Tables as text, CSV, JSON and Markdown. */
#ifndef COVLAP_EMIT_TABLE_FORMAT_H
#define COVLAP_EMIT_TABLE_FORMAT_H

#include "base/buffer.h"
#include "model/table.h"

typedef enum { TABLE_TEXT, TABLE_CSV, TABLE_JSON, TABLE_MARKDOWN } TableFormat;

typedef struct {
    TableFormat format;
    size_t top;            /* text and Markdown stop after this many rows, and say so; 0: never */
    bool continued;        /* CSV: more rows of a table, without its header */
    bool color;            /* text */
    const char *separator; /* text: between cells, in place of padding; may be NULL */
} TableStyle;

static inline bool style_is_for_people(TableStyle style) {
    return style.format == TABLE_TEXT || style.format == TABLE_MARKDOWN;
}

/* CSV has room for one table, so it holds only the first: put the main table there. */
void tables_write(Buffer *out, const Table *tables, size_t count, TableStyle style);

/* Appends a cell as people read it, not yet escaped. A null cell is "-". */
void cell_display(Buffer *out, const Column *column, const Cell *cell);

#endif
