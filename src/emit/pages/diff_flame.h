/* The differential flame graph: each run's stacks, coloured by how their shares changed. */
#ifndef COVLAP_EMIT_PAGES_DIFF_FLAME_H
#define COVLAP_EMIT_PAGES_DIFF_FLAME_H

#include "analyze/diff/places.h"
#include "emit/site/site.h"

typedef struct {
    Site *site;
    DiffPlaces places;
} DiffLinks;

/* Gives the source file a page if it has none. Empty if the place is unknown. */
static inline Str diff_place_url(DiffLinks *links, Place place) {
    site_add_source(links->site, place.path);
    return site_source_url(links->site, place.path, place.line);
}

/* The values of {{#key}}{{>diff-flame.html}}{{/key}}, or NULL if the inputs have no
 * stacks of one event. Nothing of the inputs is borrowed. */
const Value *diff_flame(DiffLinks *links, const Diff *diff, size_t side);

#endif
