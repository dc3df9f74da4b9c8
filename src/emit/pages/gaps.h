/* The Gaps pages, their card on the front page, and a link from each guard on a source page. */
#ifndef COVLAP_EMIT_PAGES_GAPS_H
#define COVLAP_EMIT_PAGES_GAPS_H

#include "analyze/explain/explain.h"
#include "emit/site/site.h"

/* The explainer is unused so far. What it points to is borrowed until site_write. */
void gaps_add_pages(Site *site, Explainer explainer);

#endif
