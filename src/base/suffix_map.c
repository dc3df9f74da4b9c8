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

/* An entry is twice the first index, plus 1 once there is a second. */
void suffix_map_add(SuffixMap *map, uint64_t group, Str path, size_t index) {
    for (uint64_t key = group; next_ending(&path, &key);) {
        size_t entry = map_index(&map->by_ending, key, 2 * index);
        if (entry / 2 != index)
            map_set(&map->by_ending, key, entry | 1);
    }
}

SharedSuffix suffix_map_find(const SuffixMap *map, uint64_t group, Str path) {
    SharedSuffix best = {0};
    for (uint64_t key = group; next_ending(&path, &key);) {
        size_t entry = map_get(&map->by_ending, key);
        if (entry == MAP_ABSENT)
            break;
        best = (SharedSuffix){best.shared + 1, entry / 2, entry & 1};
    }
    return best;
}

void suffix_map_free(SuffixMap *map) {
    map_free(&map->by_ending);
}
