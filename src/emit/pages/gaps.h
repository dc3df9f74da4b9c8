/* The Gaps pages, their card on the front page, and a link from each guard on a source page. */
#ifndef COVLAP_EMIT_PAGES_GAPS_H
#define COVLAP_EMIT_PAGES_GAPS_H

#include "emit/site/site.h"
#include "model/cause.h"

/* The list is borrowed until site_write. */
void gaps_add_pages(Site *site, const GapList *list);

#endif
