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

/* A whole value becomes an integer, so that no format adds decimals; NaN, a missing value. */
static inline void table_add_amount(Table *table, double value) {
    if (!(fabs(value) < 0x1p63) || value != (double)(int64_t)value)
        table_add_real(table, value);
    else if (value < 0)
        table_add_integer(table, (int64_t)value);
    else
        table_add_count(table, (uint64_t)value);
}

#endif
