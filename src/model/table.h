/* Rows and columns. A result that is built as a table gets every table format and HTML for free. */
#ifndef COVLAP_MODEL_TABLE_H
#define COVLAP_MODEL_TABLE_H

#include "base/arena.h"
#include "base/vector.h"

/* How a column looks to people (text, Markdown, HTML). CSV and JSON hold the unrounded values. */
typedef enum {
    COLUMN_TEXT,
    COLUMN_COUNT,   /* with thousands separators */
    COLUMN_NUMBER,  /* plain, like a line number; reals get `decimals` digits */
    COLUMN_PERCENT, /* reads 0 or 100 only when exact */
    COLUMN_RATE,    /* a percentage where more is better, so that it can be coloured */
    COLUMN_DELTA,   /* percentage points, with a sign */
} ColumnStyle;

typedef struct {
    const char *name;  /* in CSV and JSON; part of the stable interface */
    const char *title; /* for people; NULL leaves the column out for them */
    ColumnStyle style;
    int decimals;
    bool optional;          /* people do not see it when no row has a value */
    const char *shown_with; /* if not NULL: people see it only beside the column of this name */
} Column;

typedef enum { CELL_NULL, CELL_TEXT, CELL_UNSIGNED, CELL_SIGNED, CELL_REAL, CELL_BOOL } CellType;

typedef struct {
    CellType type;
    union {
        Str text;
        uint64_t count;
        int64_t integer;
        double real; /* finite */
        bool truth;
    };
} Cell;

/* Start one as (Table){.name = ..., .title = ...}. Names and titles are borrowed. */
typedef struct {
    const char *name;
    const char *title; /* may be NULL */
    VECTOR(Column) columns;
    VECTOR(Cell) cells; /* row after row */
    size_t row_count;
    TextList notes; /* sentences that people see below the table */
    Arena arena;    /* for text that nothing else keeps alive */
} Table;

/* All the columns come before the first cell. */
void table_add_columns(Table *table, const Column *columns, size_t count);
PRINTF_LIKE(2) void table_add_note(Table *table, const char *format, ...);

/* Each adds the next cell. */
void table_add_null(Table *table);
void table_add_text(Table *table, Str text); /* borrowed */
void table_add_copy(Table *table, Str text);
void table_add_count(Table *table, uint64_t count);
void table_add_line(Table *table, uint32_t line); /* 0 becomes null */
void table_add_integer(Table *table, int64_t integer);
void table_add_real(Table *table, double real); /* NaN and infinity become null */
void table_add_percent(Table *table, uint64_t part, uint64_t whole); /* null if whole is 0 */
void table_add_bool(Table *table, bool truth);

/* After the last cell of each row. A row of the wrong width is a BUG. */
void table_end_row(Table *table);

size_t table_row_count(const Table *table);
const Cell *table_row(const Table *table, size_t row);
/* The index of a column, or SIZE_MAX. */
size_t table_column(const Table *table, const char *name);
/* Whether people see the column. */
bool table_shows_column(const Table *table, size_t column);
void table_free(Table *table);

#endif
