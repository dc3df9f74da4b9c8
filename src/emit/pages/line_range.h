/* A link to some lines of a source file. */
#ifndef COVLAP_EMIT_PAGES_LINE_RANGE_H
#define COVLAP_EMIT_PAGES_LINE_RANGE_H

#include "emit/site/site.h"

/* The values of line-range.html. */
static inline void set_line_range(Site *site, Value *values, const Name *path, LineRange lines) {
    value_set_text(values, "url", site_source_url(site, path, lines.first));
    value_set_number(values, "first", lines.first);
    if (lines.last > lines.first)
        value_set_number(values, "last", lines.last);
}

#endif
