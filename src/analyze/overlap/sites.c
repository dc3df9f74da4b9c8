/* The overlap of two site profiles. Floating-point steps are in llvm-profdata's order, roundabout
 * ones included, so that the last digit agrees on a rounding tie. */
#include <math.h>

#include "analyze/overlap/methods.h"

static const double EPSILON = 0.000005;

typedef struct {
    uint64_t sum, max, hot_blocks;
} Summary;

typedef struct {
    const SiteProfile *profiles[RUN_SIDES];
    uint64_t hot_count[RUN_SIDES]; /* a block is hot from this count on */
    Overlap *overlap;
    OverlapFunction *function; /* the one being compared */
} Walk;

typedef VECTOR(uint64_t) Counts;

static const SiteBlock *block_of(const SiteProfile *profile, const SiteRecord *record, size_t i) {
    return &profile->blocks.items[record->first_block + i];
}

static const SiteRecord *child_of(const SiteProfile *profile, const SiteRecord *record, size_t i) {
    return &profile->records.items[record->first_child + i];
}

static void collect_counts(const SiteProfile *profile, const SiteRecord *record, Counts *counts) {
    for (size_t i = 0; i < record->block_count; i++)
        VECTOR_PUSH(counts, block_of(profile, record, i)->count);
    for (size_t i = 0; i < record->child_count; i++)
        if (!child_of(profile, record, i)->duplicated)
            collect_counts(profile, child_of(profile, record, i), counts);
}

/* The highest count such that the counts from it upward hold `wanted`. It is found a byte at a
 * time from the top, which needs no sorting. */
static uint64_t count_holding(const Counts *counts, uint64_t sum, uint64_t wanted) {
    uint64_t found = 0, settled = 0;
    for (int shift = (63 - __builtin_clzll(sum)) & ~7; shift >= 0; shift -= 8) {
        uint64_t held[256] = {0};
        VECTOR_EACH (const uint64_t, count, counts) {
            uint64_t *bucket = &held[*count >> shift & 255];
            if ((*count & settled) == found)
                *bucket = saturating_add(*bucket, *count);
        }
        uint64_t byte = 255;
        for (; byte > 0 && held[byte] < wanted; byte--)
            wanted -= held[byte];
        found |= byte << shift;
        settled |= UINT64_C(255) << shift;
    }
    return found;
}

/* The hot blocks are the heaviest ones that together hold 99% of the weight. */
static uint64_t hot_count_of(const SiteProfile *profile) {
    SiteProfile *folded =
        profile->context_sensitive ? site_profile_without_contexts(profile) : NULL;
    profile = folded ? folded : profile;
    Counts counts = {0};
    VECTOR_RESERVE(&counts, profile->blocks.count);
    for (size_t i = 0; i < profile->function_count; i++)
        collect_counts(profile, &profile->records.items[i], &counts);
    site_profile_free(folded);

    uint64_t sum = 0;
    VECTOR_EACH (const uint64_t, count, &counts)
        sum = saturating_add(sum, *count);
    uint64_t wanted = sum / 100 * 99 + sum % 100 * 99 / 100;
    uint64_t hot_count = wanted == 0 ? 0 : count_holding(&counts, sum, wanted);
    VECTOR_FREE(&counts);
    return hot_count;
}

static Summary summarise(const Walk *walk, RunSide side, const SiteRecord *record) {
    const SiteProfile *profile = walk->profiles[side];
    Summary all = {0};
    for (size_t i = 0; i < record->block_count; i++) {
        uint64_t count = block_of(profile, record, i)->count;
        all.sum = saturating_add(all.sum, count);
        all.max = GREATER(all.max, count);
        all.hot_blocks += count >= walk->hot_count[side];
    }
    for (size_t i = 0; i < record->child_count; i++) {
        Summary part = summarise(walk, side, child_of(profile, record, i));
        all.sum = saturating_add(all.sum, part.sum);
        all.max = GREATER(all.max, part.max);
        all.hot_blocks += part.hot_blocks;
    }
    return all;
}

static void count_in_set(SetOverlap *set, bool in_base, bool in_test, uint64_t count) {
    if (in_base && in_test)
        set->shared += count;
    else if (in_base || in_test)
        set->only[in_base ? BASE_RUN : TEST_RUN] += count;
}

/* Adds two counts that stand for `blocks` blocks, and returns the distance between their shares. */
static double add_pair(Walk *walk, uint64_t base, uint64_t test, uint64_t blocks) {
    OverlapFunction *function = walk->function;
    function->common = saturating_add(function->common, LESSER(base, test));
    function->either = saturating_add(function->either, GREATER(base, test));
    count_in_set(&walk->overlap->hot_blocks, base >= walk->hot_count[BASE_RUN],
                 test >= walk->hot_count[TEST_RUN], blocks);
    double distance = fabs(fraction_of(base, function->sum[BASE_RUN]) -
                           fraction_of(test, function->sum[TEST_RUN]));
    return 1 - (1 - distance);
}

static double add_unique(Walk *walk, RunSide side, uint64_t count, uint64_t blocks) {
    walk->function->unique[side] = saturating_add(walk->function->unique[side], count);
    return side == BASE_RUN ? add_pair(walk, count, 0, blocks) : add_pair(walk, 0, count, blocks);
}

static double add_unique_record(Walk *walk, RunSide side, const SiteRecord *record) {
    Summary summary = summarise(walk, side, record);
    return add_unique(walk, side, summary.sum, summary.hot_blocks);
}

static double distance_of_blocks(Walk *walk, const SiteRecord *base, const SiteRecord *test) {
    const SiteProfile *left = walk->profiles[BASE_RUN], *right = walk->profiles[TEST_RUN];
    double distance = 0;
    for (size_t i = 0, j = 0; i < base->block_count || j < test->block_count;) {
        int order = i == base->block_count   ? 1
                    : j == test->block_count ? -1
                                             : site_location_compare(block_of(left, base, i)->at,
                                                                     block_of(right, test, j)->at);
        if (order < 0)
            distance += add_unique(walk, BASE_RUN, block_of(left, base, i)->count, 1);
        else if (order > 0)
            distance += add_unique(walk, TEST_RUN, block_of(right, test, j)->count, 1);
        else
            distance +=
                add_pair(walk, block_of(left, base, i)->count, block_of(right, test, j)->count, 1);
        i += order <= 0;
        j += order >= 0;
    }
    return distance;
}

/* Two ordered runs of records, walked together. */
typedef struct {
    size_t next[RUN_SIDES], end[RUN_SIDES];
} Pairing;

/* Gives the records with the next key, NULL for a side that lacks it. */
static bool next_pair(const Walk *walk, Pairing *pairing, const SiteRecord *pair[RUN_SIDES]) {
    for (int side = 0; side < RUN_SIDES; side++)
        pair[side] = pairing->next[side] < pairing->end[side]
                         ? &walk->profiles[side]->records.items[pairing->next[side]]
                         : NULL;
    if (pair[BASE_RUN] && pair[TEST_RUN]) {
        int order = site_record_compare(pair[BASE_RUN], pair[TEST_RUN]);
        if (order != 0)
            pair[order < 0 ? TEST_RUN : BASE_RUN] = NULL;
    }
    for (int side = 0; side < RUN_SIDES; side++)
        pairing->next[side] += pair[side] != NULL;
    return pair[BASE_RUN] || pair[TEST_RUN];
}

static double similarity_of_records(Walk *walk, const SiteRecord *base, const SiteRecord *test) {
    double distance = distance_of_blocks(walk, base, test);
    Pairing callees = {
        {base->first_child, test->first_child},
        {base->first_child + base->child_count, test->first_child + test->child_count}};
    const SiteRecord *pair[RUN_SIDES];
    while (next_pair(walk, &callees, pair)) {
        if (!pair[TEST_RUN])
            distance += add_unique_record(walk, BASE_RUN, pair[BASE_RUN]);
        else if (!pair[BASE_RUN])
            distance += add_unique_record(walk, TEST_RUN, pair[TEST_RUN]);
        else
            distance += 2 - 2 * similarity_of_records(walk, pair[BASE_RUN], pair[TEST_RUN]);
    }
    return (2 - distance) / 2;
}

static void compare_shared(Walk *walk, const SiteRecord *base, const SiteRecord *test) {
    Overlap *overlap = walk->overlap;
    OverlapFunction *function = walk->function;
    double inner = similarity_of_records(walk, base, test);
    double base_weight = fraction_of(function->sum[BASE_RUN], overlap->total[BASE_RUN]);
    double test_weight = fraction_of(function->sum[TEST_RUN], overlap->total[TEST_RUN]);
    function->similarity = inner < EPSILON ? 0 : inner * (1 - fabs(base_weight - test_weight));
    overlap->similarity += function->similarity * (base_weight / 2 + test_weight / 2);
}

static void add_function(Walk *walk, const SiteRecord *pair[RUN_SIDES]) {
    Overlap *overlap = walk->overlap;
    RunSide known = pair[BASE_RUN] ? BASE_RUN : TEST_RUN;
    VECTOR_PUSH(&overlap->functions,
                (OverlapFunction){.symbol = pair[known]->symbol, .scope = pair[known]->scope});
    OverlapFunction *function = walk->function = &VECTOR_LAST(&overlap->functions);
    Summary summaries[RUN_SIDES] = {{0}, {0}};
    bool hot[RUN_SIDES] = {false, false};
    for (int side = 0; side < RUN_SIDES; side++) {
        if (!pair[side])
            continue;
        summaries[side] = summarise(walk, (RunSide)side, pair[side]);
        function->sum[side] = summaries[side].sum;
        hot[side] = summaries[side].max >= walk->hot_count[side];
    }
    function->test_max = summaries[TEST_RUN].max;
    count_in_set(&overlap->function_set, pair[BASE_RUN], pair[TEST_RUN], 1);
    count_in_set(&overlap->hot_functions, hot[BASE_RUN], hot[TEST_RUN], 1);

    if (pair[BASE_RUN] && pair[TEST_RUN]) {
        compare_shared(walk, pair[BASE_RUN], pair[TEST_RUN]);
    } else {
        function->presence = known == BASE_RUN ? PRESENCE_BASE_ONLY : PRESENCE_TEST_ONLY;
        add_unique(walk, known, summaries[known].sum, summaries[known].hot_blocks);
    }
    overlap->common = saturating_add(overlap->common, function->common);
    overlap->either = saturating_add(overlap->either, function->either);
    for (int side = 0; side < RUN_SIDES; side++)
        overlap->unique[side] = saturating_add(overlap->unique[side], function->unique[side]);
}

void overlap_of_sites(Overlap *overlap, const SiteProfile *base, const SiteProfile *test) {
    Walk walk = {{base, test}, {hot_count_of(base), hot_count_of(test)}, overlap, NULL};
    for (int side = 0; side < RUN_SIDES; side++)
        VECTOR_EACH (const SiteBlock, block, &walk.profiles[side]->blocks)
            overlap->total[side] = saturating_add(overlap->total[side], block->count);

    Pairing functions = {{0, 0}, {base->function_count, test->function_count}};
    const SiteRecord *pair[RUN_SIDES];
    while (next_pair(&walk, &functions, pair))
        add_function(&walk, pair);
    if (overlap->similarity > 1 - EPSILON)
        overlap->similarity = 1;
}
