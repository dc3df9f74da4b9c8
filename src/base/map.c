#include "base/map.h"

#include <string.h>

#include "base/memory.h"

typedef struct MapSlot {
    uint64_t key;
    size_t index; /* MAP_ABSENT, which is all ones: free */
} MapSlot;

static MapSlot *slot_for(const Map *map, uint64_t key) {
    uint64_t mixed = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    for (size_t at = (size_t)(mixed ^ mixed >> 32);; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->index == MAP_ABSENT || slot->key == key)
            return slot;
    }
}

static bool has_room(size_t capacity, size_t count) {
    return count * 8 <= capacity * 5;
}

void map_reserve(Map *map, size_t count) {
    if (has_room(map->capacity, count))
        return;
    Map larger = {.count = map->count, .capacity = 8};
    while (!has_room(larger.capacity, count))
        larger.capacity *= 2;
    larger.slots = allocate(larger.capacity, sizeof(MapSlot));
    memset(larger.slots, 0xff, larger.capacity * sizeof(MapSlot));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].index != MAP_ABSENT)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
}

static MapSlot *claim(Map *map, uint64_t key, size_t index_if_new) {
    if (!has_room(map->capacity, map->count + 1))
        map_reserve(map, map->count + 1);
    MapSlot *slot = slot_for(map, key);
    if (slot->index == MAP_ABSENT) {
        *slot = (MapSlot){key, index_if_new};
        map->count++;
    }
    return slot;
}

size_t map_get(const Map *map, uint64_t key) {
    return map->capacity ? slot_for(map, key)->index : MAP_ABSENT;
}

size_t map_index(Map *map, uint64_t key, size_t next) {
    return claim(map, key, next)->index;
}

void map_set(Map *map, uint64_t key, size_t index) {
    claim(map, key, index)->index = index;
}

size_t *map_at(Map *map, uint64_t key) {
    return &claim(map, key, 0)->index;
}

void map_clear(Map *map) {
    /* One large use must not make every later clearing slow. */
    if (map->capacity > 64 && map->count * 16 < map->capacity)
        map_free(map);
    else if (map->count > 0)
        memset(map->slots, 0xff, map->capacity * sizeof(MapSlot));
    map->count = 0;
}

void map_free(Map *map) {
    free(map->slots);
    *map = (Map){0};
}
