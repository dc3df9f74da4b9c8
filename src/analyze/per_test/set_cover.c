#include "analyze/per_test/set_cover.h"

#include <stdbool.h>

/* A set can only add less as others are taken, so an old gain is an upper bound, and only the top
 * of the heap has to be counted again. */
typedef struct {
    size_t set, gain;
} Candidate;

static bool is_better(Candidate a, Candidate b) {
    return a.gain != b.gain ? a.gain > b.gain : a.set < b.set;
}

static void sift_down(Candidate *heap, size_t count, size_t index) {
    Candidate moving = heap[index];
    for (size_t child = 2 * index + 1; child < count; index = child, child = 2 * index + 1) {
        child += child + 1 < count && is_better(heap[child + 1], heap[child]);
        if (!is_better(heap[child], moving))
            break;
        heap[index] = heap[child];
    }
    heap[index] = moving;
}

/* How many of the set's points are held by exactly `times` chosen sets. */
static size_t count_held(const PointSet *set, const uint32_t *holders, uint32_t times) {
    size_t count = 0;
    VECTOR_EACH (const uint32_t, point, set)
        count += holders[*point] == times;
    return count;
}

static SetIndices choose_greedily(const PointSet *sets, size_t count, uint32_t *holders) {
    Candidate *heap = allocate(count, sizeof *heap);
    for (size_t i = count; i-- > 0;) {
        heap[i] = (Candidate){i, sets[i].count};
        sift_down(heap, count, i);
    }
    SetIndices chosen = {0};
    while (count > 0 && heap[0].gain > 0) {
        const PointSet *set = &sets[heap[0].set];
        size_t gain = count_held(set, holders, 0);
        if (gain == heap[0].gain) {
            VECTOR_PUSH(&chosen, heap[0].set);
            VECTOR_EACH (const uint32_t, point, set)
                holders[*point]++;
            gain = 0;
        }
        heap[0].gain = gain;
        sift_down(heap, count, 0);
    }
    free(heap);
    return chosen;
}

SetIndices set_cover(const PointSet *sets, size_t set_count, size_t point_count) {
    uint32_t *holders = allocate_zeroed(point_count, sizeof *holders);
    SetIndices chosen = choose_greedily(sets, set_count, holders);
    size_t kept = 0;
    VECTOR_EACH (const size_t, index, &chosen) {
        if (count_held(&sets[*index], holders, 1) > 0) {
            chosen.items[kept++] = *index;
            continue;
        }
        VECTOR_EACH (const uint32_t, point, &sets[*index])
            holders[*point]--;
    }
    chosen.count = kept;
    free(holders);
    return chosen;
}
