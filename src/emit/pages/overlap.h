/* The pages that say how alike runs are. */
#ifndef COVLAP_EMIT_PAGES_OVERLAP_H
#define COVLAP_EMIT_PAGES_OVERLAP_H

#include "analyze/overlap/tables.h"
#include "emit/site/site.h"

typedef struct {
    Site *site;
    OverlapListing listing;
} OverlapPages;

/* A single comparison: a tab, and a card on the front page; or, with `front`, the front page
 * itself. Returns the page's values, where `flame` may be set. */
Value *overlap_add_page(const OverlapPages *pages, const Overlap *overlap, bool front);

/* The values of {{#key}}{{>overlap-matrix.html}}{{/key}}. */
const Value *overlap_heat_map(Site *site, const OverlapMatrix *matrix);
/* The heat map, as the front page. Its first row links to the pages of overlap_add_pair_page. */
void overlap_add_matrix_page(const OverlapPages *pages, const OverlapMatrix *matrix);
/* The first input against the one at `index`. */
Value *overlap_add_pair_page(const OverlapPages *pages, const Overlap *overlap, size_t index);

#endif
