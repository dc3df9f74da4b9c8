#include "emit/pages/diff_links.h"

DiffLinks diff_links_new(Site *site, SourceProvider sources) {
    return (DiffLinks){.site = site, .sampled = {.site = site, .sources = sources}};
}

static Str url_of(DiffLinks *links, DiffPlace place) {
    if (place.sampled)
        return sampled_url(&links->sampled, place.file, place.line, place.sampled);
    site_add_source(links->site, place.file);
    return site_source_url(links->site, place.file, place.line);
}

Str diff_symbol_url(DiffLinks *links, const Name *symbol) {
    return url_of(links, diff_place_of_symbol(&links->places, symbol));
}

Str diff_entry_url(DiffLinks *links, const DiffEntry *entry) {
    return url_of(links, diff_place_of_entry(&links->places, entry));
}

void diff_links_free(DiffLinks *links) {
    diff_places_free(&links->places);
    sampled_links_free(&links->sampled);
}
