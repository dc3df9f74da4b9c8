/* The front page's chart of earlier runs. */
#ifndef COVLAP_EMIT_PAGES_TREND_H
#define COVLAP_EMIT_PAGES_TREND_H

#include "emit/site/site.h"
#include "model/history.h"

/* An empty history adds nothing. It is not borrowed. */
void trend_add_card(Site *site, const History *history);

#endif
