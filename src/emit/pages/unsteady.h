/* The Unsteady page, and its line on the front page. */
#ifndef COVLAP_EMIT_PAGES_UNSTEADY_H
#define COVLAP_EMIT_PAGES_UNSTEADY_H

#include "analyze/causes/unsteady.h"
#include "emit/site/site.h"

void unsteady_add_page(Site *site, const Unsteady *unsteady);

#endif
