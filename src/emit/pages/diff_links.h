/* Links from the entries of a comparison to their source. */
#ifndef COVLAP_EMIT_PAGES_DIFF_LINKS_H
#define COVLAP_EMIT_PAGES_DIFF_LINKS_H

#include "analyze/diff/places.h"
#include "emit/pages/sampled_links.h"

typedef struct {
    Site *site;
    DiffPlaces places; /* for the caller to fill */
    SampledLinks sampled;
} DiffLinks;

DiffLinks diff_links_new(Site *site, SourceProvider sources);
/* Both give the source file a page if it has none. Empty if the source is not found. */
Str diff_symbol_url(DiffLinks *links, const Name *symbol);
Str diff_entry_url(DiffLinks *links, const DiffEntry *entry);
void diff_links_free(DiffLinks *links);

#endif
