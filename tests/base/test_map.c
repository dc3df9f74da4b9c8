#include "base/map.h"
#include "support.h"

enum { KEYS = 3000 };

/* Among them are 0, the highest key, and keys that differ only in their high half. */
static uint64_t key_at(uint32_t number) {
    return number % 3 == 0 ? number : number % 3 == 1 ? map_pair(number, 0) : 1 - (uint64_t)number;
}

Test(map, behaves_as_an_array_does) {
    Map map = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3; round++) {
        size_t expected[KEYS], count = 0;
        for (size_t i = 0; i < KEYS; i++)
            expected[i] = MAP_ABSENT;
        bool same = true;
        for (size_t step = 0; same && step < 10000; step++) {
            uint32_t number = random_below(&seed, KEYS);
            if (step % 1000 == 100)
                map_reserve(&map, number);
            bool absent = expected[number] == MAP_ABSENT, replace = step % 2 == 0;
            same = map_get(&map, key_at(number)) == expected[number];
            count += absent;
            if (absent || replace)
                expected[number] = step;
            if (replace)
                map_set(&map, key_at(number), step);
            same = same && map_index(&map, key_at(number), step) == expected[number];
        }
        cr_assert(same && map.count == count, "round %d", round);
        map_clear(&map);
    }
    map_free(&map);
}
