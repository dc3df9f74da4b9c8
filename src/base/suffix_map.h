/* Finds, among many paths, the one that ends most like a given one, in a time that does not grow
 * with their number. A zeroed map is empty. Paths are normalised, and are not kept. */
#ifndef COVLAP_BASE_SUFFIX_MAP_H
#define COVLAP_BASE_SUFFIX_MAP_H

#include "base/map.h"
#include "base/str.h"

typedef struct {
    Map by_ending;
} SuffixMap;

typedef struct {
    size_t shared; /* how many components; 0: none, and the rest means nothing */
    size_t index;
    bool tied; /* a path with another index shares as many */
} SharedSuffix;

/* Paths of one `group` are invisible to searches in another. */
void suffix_map_add(SuffixMap *map, uint64_t group, Str path, size_t index);
SharedSuffix suffix_map_find(const SuffixMap *map, uint64_t group, Str path);
void suffix_map_free(SuffixMap *map);

#endif
