/* The Owners page and its card, and a page with the uncovered lines of each author and age. */
#ifndef COVLAP_EMIT_PAGES_OWNERS_H
#define COVLAP_EMIT_PAGES_OWNERS_H

#include "emit/site/site.h"

void owners_add_page(Site *site, const Blame *blame);

#endif
