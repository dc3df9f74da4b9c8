/* The Gaps pages, their card on the front page, and a link from each guard on a source page. */
#ifndef COVLAP_EMIT_PAGES_GAPS_H
#define COVLAP_EMIT_PAGES_GAPS_H

#include "analyze/explain/cards.h"
#include "emit/site/site.h"

/* The list and the cards are borrowed until site_write. With stored tests, the command that
 * explains a cause needs no inputs. */
void gaps_add_pages(Site *site, const GapList *list, const Card *cards, bool has_stored_tests);

#endif
