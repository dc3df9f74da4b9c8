/* A hash map from 64-bit keys to indices. A zeroed map is empty. For text keys, intern the text
 * and use name_key. It has no iteration: keep the entries in a vector, and map to their indices. */
#ifndef COVLAP_BASE_MAP_H
#define COVLAP_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT SIZE_MAX

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

/* The key's index, or MAP_ABSENT. Threads may share a map that nobody changes. */
size_t map_get(const Map *map, uint64_t key);
/* The key's index. A new key gets `next`, so `map_index(m, k, v.count) == v.count` means "push". */
size_t map_index(Map *map, uint64_t key, size_t next);
void map_set(Map *map, uint64_t key, size_t index);
/* For a map of counts or flags: the key's value, which starts at 0, until another key is added. */
size_t *map_at(Map *map, uint64_t key);
/* Makes room for that many keys in all. */
void map_reserve(Map *map, size_t count);
void map_clear(Map *map);
void map_free(Map *map);

static inline bool map_has(const Map *map, uint64_t key) {
    return map_get(map, key) != MAP_ABSENT;
}

/* What map_at has stored, or 0. */
static inline size_t map_value(const Map *map, uint64_t key) {
    size_t value = map_get(map, key);
    return value == MAP_ABSENT ? 0 : value;
}

/* One key for two hashes or addresses. Unlike map_pair's, two may collide, if very seldom. */
static inline uint64_t map_key(uint64_t outer, uint64_t inner) {
    return (outer ^ outer >> 29) * 0x9e3779b97f4a7c15 + inner;
}

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
