/* C++ names at a length that leaves room for the figures beside them. */
#ifndef COVLAP_EMIT_LONG_NAMES_H
#define COVLAP_EMIT_LONG_NAMES_H

#include "base/buffer.h"
#include "model/table.h"

/* A comparison has to tell instances apart, so it shortens only very long names. */
enum { LONG_NAME_BYTES = 56, VERY_LONG_NAME_BYTES = 100 };

/* Appends a demangled name. A long one loses its template arguments and anonymous namespaces, and
 * then if need be its parameters. */
void add_fitted_name(Buffer *out, Str name);
/* Does that to the names of over `longest` bytes in the table's `name` column, if it has one. */
void table_fit_names(Table *table, size_t longest);

#endif
