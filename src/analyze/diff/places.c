#include "analyze/diff/places.h"

#include "base/path.h"

/* A library's file may have the base name of one of the project's, so the line is part of it. */
static uint64_t line_key(Str base_name, uint32_t line) {
    return str_hash(base_name) + line;
}

static void add_place(DiffPlaces *places, Map *map, uint64_t key, Place place) {
    size_t index = map_index(map, key, places->known.count);
    if (index == places->known.count)
        VECTOR_PUSH(&places->known, (KnownPlace){place, places->runs, false});
    KnownPlace *known = &places->known.items[index];
    if (known->run == places->runs) {
        known->ambiguous |= known->place.path != place.path;
        known->place.line = LESSER(known->place.line, place.line);
    }
}

void diff_places_add(DiffPlaces *places, const Diff *diff, const ProfileJoin *join) {
    const Profile *profile = join->profile;
    places->runs++;
    for (size_t i = 0; i < join->matches.count; i++)
        if (join->matches.items[i].place.path)
            add_place(places, &places->by_symbol,
                      name_key(paired_name(&diff->pairing, profile->functions.items[i].symbol)),
                      join->matches.items[i].place);
    if (!diff_groups_by(&diff->grouping, DIFF_BY_SRCLINE))
        return;
    for (size_t i = 0; i < join->places.count; i++) {
        Str base_name = path_base_name(name_str(profile->frames.items[i].position.file));
        if (join->places.items[i].path)
            add_place(places, &places->by_line, line_key(base_name, join->places.items[i].line),
                      join->places.items[i]);
    }
}

static Place find_place(const DiffPlaces *places, const Map *map, uint64_t key) {
    size_t index = map_get(map, key);
    if (index == MAP_ABSENT || places->known.items[index].ambiguous)
        return (Place){0};
    return places->known.items[index].place;
}

Place diff_place_of_symbol(const DiffPlaces *places, const Name *symbol) {
    return find_place(places, &places->by_symbol, name_key(symbol));
}

Place diff_place_of_entry(const DiffPlaces *places, const DiffEntry *entry) {
    const DiffKey *key = &entry->key;
    if (entry->file)
        return (Place){entry->file, entry->line};
    if (!key->source)
        return diff_place_of_symbol(places, key->symbol);
    return find_place(places, &places->by_line, line_key(name_str(key->source), key->source_line));
}

void diff_places_free(DiffPlaces *places) {
    VECTOR_FREE(&places->known);
    map_free(&places->by_symbol);
    map_free(&places->by_line);
}
