#include "emit/pages/line_range.h"

void set_line_range(Site *site, Value *values, const Name *path, LineRange lines) {
    value_set_text(values, "url", site_source_url(site, path, lines.first));
    value_set_number(values, "first", lines.first);
    if (lines.last > lines.first)
        value_set_number(values, "last", lines.last);
}
