/* Finds, among many paths, the one that ends most like a given one, in a time that does not grow
 * with their number. A zeroed map is empty. Paths are normalised, and are not kept. */
#ifndef COVLAP_BASE_SUFFIX_MAP_H
#define COVLAP_BASE_SUFFIX_MAP_H

#include "base/map.h"
#include "base/str.h"
#include "base/vector.h"

typedef struct {
    uint32_t index, earlier;
} SuffixEntry;

typedef struct {
    Map by_ending; /* the latest of its entries */
    VECTOR(SuffixEntry) entries;
} SuffixMap;

typedef struct {
    size_t shared; /* how many components; 0: none, and the rest means nothing */
    size_t size;   /* their bytes, with the slashes between them */
    size_t index;  /* of the path that was added last */
    bool tied;     /* a path with another index shares as many */
    size_t entry;
} SharedSuffix;

/* Paths of one `group` are invisible to searches in another. */
void suffix_map_add(SuffixMap *map, uint64_t group, Str path, size_t index);
SharedSuffix suffix_map_find(const SuffixMap *map, uint64_t group, Str path);
/* Moves on to the next of the tied paths. */
void suffix_map_next(const SuffixMap *map, SharedSuffix *found);
void suffix_map_free(SuffixMap *map);

#endif
