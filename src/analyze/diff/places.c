#include "analyze/diff/places.h"

#include "base/path.h"

/* Entries hold a sampled line by its file's base name. */
static uint64_t line_key(const Name *file, uint32_t line) {
    return str_hash(path_base_name(name_str(file))) + line;
}

static void add_place(DiffPlaces *places, uint64_t key, DiffPlace place) {
    size_t index = map_index(&places->by_key, key, places->known.count);
    if (index == places->known.count)
        VECTOR_PUSH(&places->known, (KnownPlace){place, places->origins, false});
    KnownPlace *known = &places->known.items[index];
    if (known->origin == places->origins) {
        known->ambiguous |= known->place.file != place.file;
        known->place.line = LESSER(known->place.line, place.line);
    }
}

void diff_places_add_join(DiffPlaces *places, const Diff *diff, const ProfileJoin *join) {
    places->origins++;
    for (size_t i = 0; i < join->matches.count; i++) {
        uint32_t index = join->matches.items[i].share;
        if (index == PROFILE_NONE)
            continue;
        const FunctionShare *share = &join->shares.items[index];
        add_place(places, name_key(diff_symbol(diff, join->profile->functions.items[i].symbol)),
                  (DiffPlace){.file = share->file->path, .line = share->function->line});
    }
}

/* Frames are ordered by function. One that has inlined code has lines in several files; the file
 * with the most of them is taken for its own. */
static DiffPlace place_of_frames(const ProfileFrame *frames, size_t count) {
    DiffPlace best = {0};
    size_t most = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        SourcePosition position = frames[first].position;
        while (end < count && frames[end].position.file == position.file)
            end++;
        if (position.file && !position.relative && end - first > most) {
            best = (DiffPlace){.file = position.file, .line = position.line};
            most = end - first;
        }
    }
    return best;
}

static void add_lines(DiffPlaces *places, const Profile *profile) {
    VECTOR_EACH (const ProfileFrame, frame, &profile->frames) {
        SourcePosition at = frame->position;
        if (at.file && !at.relative)
            add_place(
                places, line_key(at.file, at.line),
                (DiffPlace){at.file, at.line, profile->functions.items[frame->function].symbol});
    }
}

void diff_places_add_frames(DiffPlaces *places, const Diff *diff, const Profile *profile) {
    places->origins++;
    const ProfileFrame *frames = profile->frames.items;
    for (size_t first = 0, end = 0; first < profile->frames.count; first = end) {
        uint32_t function = frames[first].function;
        while (end < profile->frames.count && frames[end].function == function)
            end++;
        DiffPlace place = place_of_frames(frames + first, end - first);
        place.sampled = profile->functions.items[function].symbol;
        if (place.file)
            add_place(places, name_key(diff_symbol(diff, place.sampled)), place);
    }
    if (diff_groups_by(&diff->grouping, DIFF_BY_SRCLINE))
        add_lines(places, profile);
}

static DiffPlace find_place(const DiffPlaces *places, uint64_t key) {
    size_t index = map_get(&places->by_key, key);
    if (index == MAP_ABSENT || places->known.items[index].ambiguous)
        return (DiffPlace){0};
    return places->known.items[index].place;
}

DiffPlace diff_place_of_symbol(const DiffPlaces *places, const Name *symbol) {
    return find_place(places, name_key(symbol));
}

DiffPlace diff_place_of_entry(const DiffPlaces *places, const DiffEntry *entry) {
    const DiffKey *key = &entry->key;
    if (entry->file)
        return (DiffPlace){.file = entry->file, .line = entry->line};
    return find_place(places, key->source ? line_key(key->source, key->source_line)
                                          : name_key(key->symbol));
}

void diff_places_free(DiffPlaces *places) {
    VECTOR_FREE(&places->known);
    map_free(&places->by_key);
}
