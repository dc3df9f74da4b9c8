#include "analyze/diff/places.h"

#include "analyze/function_names.h"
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
    map_set(&places->functions_by_profile, (uintptr_t)profile, places->functions.count);
    const ListedFunction *named = profile_functions_named(join, &places->names);
    for (size_t i = 0; i < join->matches.count; i++)
        VECTOR_PUSH(&places->functions, (RunFunction){named[i].name, join->matches.items[i].place});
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

const RunFunction *diff_run_function(const DiffPlaces *places, const Profile *profile,
                                     uint32_t function) {
    size_t first = map_get(&places->functions_by_profile, (uintptr_t)profile);
    return first == MAP_ABSENT || function == PROFILE_NONE
               ? NULL
               : &places->functions.items[first + function];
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
    map_free(&places->functions_by_profile);
    VECTOR_FREE(&places->functions);
    arena_free(&places->names);
}
