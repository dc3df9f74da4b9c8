/* Table cells for values that may be missing. */
#ifndef COVLAP_ANALYZE_CELLS_H
#define COVLAP_ANALYZE_CELLS_H

#include <math.h>

#include "base/name.h"
#include "model/table.h"

/* NULL becomes a missing value. */
static inline void table_add_name(Table *table, const Name *name) {
    if (name)
        table_add_text(table, name_str(name));
    else
        table_add_null(table);
}

/* Empty text becomes a missing value. The text is borrowed. */
static inline void table_add_optional_text(Table *table, Str text) {
    if (text.size > 0)
        table_add_text(table, text);
    else
        table_add_null(table);
}

static inline void table_add_count_if(Table *table, bool known, uint64_t count) {
    if (known)
        table_add_count(table, count);
    else
        table_add_null(table);
}

/* A whole value becomes an integer, so that no format adds decimals; NaN, a missing value. */
static inline void table_add_amount(Table *table, double value) {
    if (!(fabs(value) < 0x1p63) || value != (double)(int64_t)value)
        table_add_real(table, value);
    else if (value < 0)
        table_add_integer(table, (int64_t)value);
    else
        table_add_count(table, (uint64_t)value);
}

/* Gives each column of amounts the decimals that its smallest value needs not to read as 0. */
static inline void table_fit_decimals(Table *table) {
    enum { MAX_DECIMALS = 15 };
    for (size_t i = 0; i < table->cells.count; i++) {
        Column *column = &table->columns.items[i % table->columns.count];
        const Cell *cell = &table->cells.items[i];
        if (column->style != COLUMN_COUNT || cell->type != CELL_REAL || fabs(cell->real) >= 0.01)
            continue;
        double needed = 1 - floor(log10(fabs(cell->real)));
        if (needed > column->decimals && needed <= MAX_DECIMALS)
            column->decimals = (int)needed;
    }
}

#endif
