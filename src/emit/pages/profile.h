/* The hot functions, call tree and flame graph pages, their cards, and marks on source pages. */
#ifndef COVLAP_EMIT_PAGES_PROFILE_H
#define COVLAP_EMIT_PAGES_PROFILE_H

#include "analyze/profile/call_view.h"
#include "emit/pages/calls.h"

/* Functions with under `well_tested` percent of their lines run count as poorly tested. Nothing of
 * the view is borrowed. */
void profile_add_pages(Site *site, CallView *view, Str root, double well_tested);

/* The part of that which draws the tree. It fills the objects of the two pages. */
void profile_tree_pages_fill(Site *site, CallView *view, const CallLinks *calls, Value *tree_page,
                             Value *flame_page);

#endif
