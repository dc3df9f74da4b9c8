/* Links to the source lines that a profile names. perf often gives only a base name, which the
 * project can share with a library: such a name is believed only if the file mentions the function.
 */
#ifndef COVLAP_EMIT_PAGES_SAMPLED_LINKS_H
#define COVLAP_EMIT_PAGES_SAMPLED_LINKS_H

#include "emit/site/site.h"

/* Set the first two fields. */
typedef struct {
    Site *site;
    SourceProvider sources;
    VECTOR(SourceText) texts; /* of the files that base names led to */
    Map text_by_path;
} SampledLinks;

/* `file` is as the profile spells it, and `symbol` was sampled there. It gives the source file a
 * page if it has none. Empty if the source is not found. */
Str sampled_url(SampledLinks *links, const Name *file, uint32_t line, const Name *symbol);
void sampled_links_free(SampledLinks *links);

#endif
