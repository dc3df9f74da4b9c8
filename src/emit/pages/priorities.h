/* The Risk and Owners pages, and their lines on the front page. */
#ifndef COVLAP_EMIT_PAGES_PRIORITIES_H
#define COVLAP_EMIT_PAGES_PRIORITIES_H

#include "emit/site/site.h"

/* Does nothing if no function has a risk. */
void risk_add_page(Site *site, const Coverage *coverage);
void owners_add_page(Site *site, const Blame *blame);

#endif
