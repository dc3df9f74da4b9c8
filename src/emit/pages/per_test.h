/* The Tests page and its front-page card. */
#ifndef COVLAP_EMIT_PAGES_PER_TEST_H
#define COVLAP_EMIT_PAGES_PER_TEST_H

#include "analyze/per_test/per_test.h"
#include "emit/site/site.h"

/* The results are not borrowed. */
void tests_add_page(Site *site, const TestResults *results);

#endif
