/* The page of each sampled function's callers and callees. */
#ifndef COVLAP_EMIT_PAGES_CALLS_H
#define COVLAP_EMIT_PAGES_CALLS_H

#include "analyze/profile/call_view.h"
#include "emit/site/site.h"

typedef struct {
    Map row_by_function;
    Str *urls; /* for each of CallView.functions; they live as long as the site */
} CallLinks;

/* Also lets the search box find the functions. */
CallLinks calls_add_page(Site *site, CallView *view);
Str call_links_url(const CallLinks *links, uint32_t thread, uint32_t function);
void call_links_free(CallLinks *links);

#endif
