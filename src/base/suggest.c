#include "base/suggest.h"

#include "base/number.h"

enum { LONGEST = 48 };

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(Str a, Str b) {
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + ((a.data[i - 1] | 0x20) != (b.data[j - 1] | 0x20));
            best = LESSER(best, LESSER(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = LESSER(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.size][b.size];
}

const char *suggest_nearest(Str word, const char *const *candidates, size_t count) {
    const char *nearest = NULL;
    size_t least = word.size / 2 + 1;
    for (size_t i = 0; i < count; i++) {
        Str candidate = str_from(candidates[i]);
        size_t distance = edit_distance(str_take(word, LONGEST), str_take(candidate, LONGEST));
        if (word.size >= 3 && str_starts_with(candidate, word))
            distance = LESSER(distance, 1);
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
