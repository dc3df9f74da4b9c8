#include "analyze/gaps/nearest.h"

#define COST_OF_FAILING (SIZE_MAX / 2)

void nearest_tests_start(NearestTests *tests, const Coverage *coverage) {
    *tests = (NearestTests){0};
    VECTOR_EACH (const StoredTest, test, &coverage->stored)
        if (test->verdict >= VERDICT_FAILED)
            map_set(&tests->costs, name_key(test->name), COST_OF_FAILING);
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        VECTOR_EACH (const TestRecords, test, &file->tests) {
            size_t *cost = map_at(&tests->costs, name_key(test->test));
            VECTOR_EACH (const LineCount, line, &test->records.lines)
                *cost += line->count > 0;
        }
}

const Name *nearest_test(NearestTests *tests, const Guard *guard) {
    if (!guard->file || guard->file->tests.count == 0)
        return NULL;
    const TestRecords *all = guard->file->tests.items;
    size_t count = guard->file->tests.count, least = SIZE_MAX;
    uint64_t key = (uint64_t)(uintptr_t)guard->evaluations.arms;
    size_t known = guard->evaluations.arm_count > 2 ? map_get(&tests->known, key) : MAP_ABSENT;
    size_t best = LESSER(known, count);
    for (size_t i = 0; i < count && known == MAP_ABSENT; i++) {
        size_t cost = map_get(&tests->costs, name_key(all[i].test));
        if (cost < least && evidence_count(&guard->evaluations, &all[i].records) > 0) {
            least = cost;
            best = i;
        }
    }
    if (guard->evaluations.arm_count > 2)
        map_set(&tests->known, key, best);
    return best < count ? all[best].test : NULL;
}

void nearest_tests_free(NearestTests *tests) {
    map_free(&tests->costs);
    map_free(&tests->known);
}
