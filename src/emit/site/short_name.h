/* Demangled names at a length that fits a row. */
#ifndef COVLAP_EMIT_SITE_SHORT_NAME_H
#define COVLAP_EMIT_SITE_SHORT_NAME_H

#include "base/buffer.h"

/* Appends a name without its template arguments: "f<g<int>>(int)" becomes "f<…>(int)". */
void add_short_name(Buffer *out, Str name);

#endif
