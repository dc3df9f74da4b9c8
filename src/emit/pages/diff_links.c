#include "emit/pages/diff_links.h"

static void add_place(DiffLinks *links, const Name *symbol, SymbolPlace place) {
    place.origin = links->origins;
    size_t index = map_index(&links->by_symbol, name_key(symbol), links->places.count);
    if (index == links->places.count)
        VECTOR_PUSH(&links->places, place);
    SymbolPlace *known = &links->places.items[index];
    if (known->origin == place.origin) {
        known->ambiguous |= known->file != place.file;
        known->line = LESSER(known->line, place.line);
    }
}

void diff_links_add_join(DiffLinks *links, const Diff *diff, const ProfileJoin *join) {
    links->origins++;
    for (size_t i = 0; i < join->matches.count; i++) {
        uint32_t index = join->matches.items[i].share;
        if (index == PROFILE_NONE)
            continue;
        const FunctionShare *share = &join->shares.items[index];
        add_place(links, diff_symbol(diff, join->profile->functions.items[i].symbol),
                  (SymbolPlace){
                      .file = share->file->path, .line = share->function->line, .resolved = true});
    }
}

/* Frames are ordered by function. One that has inlined code has lines in several files; the file
 * with the most of them is taken for its own. */
static SymbolPlace place_of_frames(const ProfileFrame *frames, size_t count) {
    SymbolPlace best = {0};
    size_t most = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        SourcePosition position = frames[first].position;
        while (end < count && frames[end].position.file == position.file)
            end++;
        if (position.file && !position.relative && end - first > most) {
            best = (SymbolPlace){.file = position.file, .line = position.line};
            most = end - first;
        }
    }
    return best;
}

void diff_links_add_frames(DiffLinks *links, const Diff *diff, const Profile *profile) {
    links->origins++;
    const ProfileFrame *frames = profile->frames.items;
    for (size_t first = 0, end = 0; first < profile->frames.count; first = end) {
        uint32_t function = frames[first].function;
        while (end < profile->frames.count && frames[end].function == function)
            end++;
        SymbolPlace place = place_of_frames(frames + first, end - first);
        if (place.file)
            add_place(links, diff_symbol(diff, profile->functions.items[function].symbol), place);
    }
}

static Str url_of(DiffLinks *links, SymbolPlace place) {
    const Name *path = place.file;
    if (!place.resolved)
        path = links->sources.locate(links->sources.context, name_str(place.file));
    site_add_source(links->site, path);
    return site_source_url(links->site, path, place.line);
}

Str diff_symbol_url(DiffLinks *links, const Name *symbol) {
    size_t index = map_get(&links->by_symbol, name_key(symbol));
    if (index == MAP_ABSENT || links->places.items[index].ambiguous)
        return STR("");
    return url_of(links, links->places.items[index]);
}

Str diff_entry_url(DiffLinks *links, const DiffEntry *entry) {
    const DiffKey *key = &entry->key;
    if (entry->file)
        return url_of(links,
                      (SymbolPlace){.file = entry->file, .line = entry->line, .resolved = true});
    if (key->source)
        return url_of(links, (SymbolPlace){.file = key->source, .line = key->source_line});
    return diff_symbol_url(links, key->symbol);
}

void diff_links_free(DiffLinks *links) {
    VECTOR_FREE(&links->places);
    map_free(&links->by_symbol);
}
