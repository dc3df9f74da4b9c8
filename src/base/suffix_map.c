#include "base/suffix_map.h"

#include "base/path.h"

/* Takes the last component off the path and folds it into the key. */
static bool next_ending(Str *path, uint64_t *key) {
    Str component = path_base_name(*path);
    const uint64_t parts[] = {*key, str_hash(component)};
    *key = str_hash((Str){(const char *)parts, sizeof parts});
    *path = path_folder(*path);
    return component.size > 0;
}

#define NO_ENTRY UINT32_MAX

void suffix_map_add(SuffixMap *map, uint64_t group, Str path, size_t index) {
    for (uint64_t key = group; next_ending(&path, &key);) {
        size_t latest = map_get(&map->by_ending, key);
        if (latest != MAP_ABSENT && map->entries.items[latest].index == index)
            continue;
        map_set(&map->by_ending, key, map->entries.count);
        VECTOR_PUSH(
            &map->entries,
            (SuffixEntry){(uint32_t)index, latest == MAP_ABSENT ? NO_ENTRY : (uint32_t)latest});
    }
}

static void go_to(const SuffixMap *map, SharedSuffix *found, size_t entry) {
    found->entry = entry;
    found->index = map->entries.items[entry].index;
    found->tied = map->entries.items[entry].earlier != NO_ENTRY;
}

SharedSuffix suffix_map_find(const SuffixMap *map, uint64_t group, Str path) {
    SharedSuffix best = {0};
    const char *end = path.data + path.size, *start = path_base_name(path).data;
    for (uint64_t key = group; next_ending(&path, &key); start = path_base_name(path).data) {
        size_t entry = map_get(&map->by_ending, key);
        if (entry == MAP_ABSENT)
            break;
        best.shared++;
        best.size = (size_t)(end - start);
        go_to(map, &best, entry);
    }
    return best;
}

void suffix_map_next(const SuffixMap *map, SharedSuffix *found) {
    if (found->tied)
        go_to(map, found, map->entries.items[found->entry].earlier);
    else
        *found = (SharedSuffix){0};
}

void suffix_map_free(SuffixMap *map) {
    VECTOR_FREE(&map->entries);
    map_free(&map->by_ending);
}
