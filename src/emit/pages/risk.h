/* The Risk page and its card. */
#ifndef COVLAP_EMIT_PAGES_RISK_H
#define COVLAP_EMIT_PAGES_RISK_H

#include "emit/site/site.h"

/* Does nothing if no function has a risk. */
void risk_add_page(Site *site, const Coverage *coverage, Workers workers);

#endif
