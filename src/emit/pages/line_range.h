/* A link to some lines of a source file. */
#ifndef COVLAP_EMIT_PAGES_LINE_RANGE_H
#define COVLAP_EMIT_PAGES_LINE_RANGE_H

#include "emit/site/site.h"

/* The values of line-range.html. */
void set_line_range(Site *site, Value *values, const Name *path, LineRange lines);

#endif
