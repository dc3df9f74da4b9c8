/* C++ names at a length that leaves room for the figures beside them. */
#ifndef COVLAP_EMIT_PROFILE_NAMES_H
#define COVLAP_EMIT_PROFILE_NAMES_H

#include "base/buffer.h"
#include "model/table.h"

/* Appends a demangled name. A long one loses its template arguments and anonymous namespaces, and
 * then if need be its parameters. */
void profile_add_short_name(Buffer *out, Str name);
/* Does that to the table's `name` column. */
void profile_shorten_names(Table *table);

#endif
