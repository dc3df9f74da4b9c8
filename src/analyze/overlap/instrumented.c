/* The overlap of two LLVM instrumented profiles. Sums are doubles, as in llvm-profdata. */
#include "analyze/overlap/methods.h"
#include "base/map.h"

enum { CONTEXT_HASH_BIT = 60 };

typedef struct {
    const InstrProfile *base; /* combined */
    const InstrProfile *test;
    Map by_key, by_name; /* base functions; of namesakes, the first in order */
    bool *named;         /* for each in `by_name`: the test has its name */
    Overlap *overlap;
} Walk;

typedef struct {
    uint64_t of[CHANNELS];
    uint64_t max_edge;
} Sums;

static Sums sums_of(const InstrProfile *profile, const InstrFunction *function) {
    Sums sums = {.max_edge = 0};
    for (size_t i = 0; i < function->counter_count; i++) {
        uint64_t count = profile->counters.items[function->first_counter + i];
        sums.of[CHANNEL_EDGES] = saturating_add(sums.of[CHANNEL_EDGES], count);
        sums.max_edge = GREATER(sums.max_edge, count);
    }
    for (size_t i = 0; i < function->value_count; i++) {
        const InstrValue *value = &profile->values.items[function->first_value + i];
        uint64_t *sum = &sums.of[CHANNEL_FIRST_VALUE + value->kind];
        *sum = saturating_add(*sum, value->count);
    }
    return sums;
}

static void add_totals(Overlap *overlap, RunSide side, const InstrProfile *profile,
                       bool context_counts) {
    VECTOR_EACH (const InstrFunction, function, &profile->functions) {
        if (profile->ir_level && (function->hash >> CONTEXT_HASH_BIT & 1) != context_counts)
            continue;
        Sums sums = sums_of(profile, function);
        overlap->total[side] = saturating_add(overlap->total[side], sums.of[CHANNEL_EDGES]);
        for (size_t i = 0; i < CHANNELS; i++)
            overlap->channels[i].sum[side] += (double)sums.of[i];
    }
}

static double score(uint64_t base, uint64_t test, const Channel *channel) {
    if (channel->sum[BASE_RUN] < 1 || channel->sum[TEST_RUN] < 1)
        return 0;
    double base_share = (double)base / channel->sum[BASE_RUN];
    double test_share = (double)test / channel->sum[TEST_RUN];
    return LESSER(base_share, test_share);
}

static void score_edges(const Walk *walk, const InstrFunction *base, const InstrFunction *test,
                        Channel *edges) {
    double sum = 0;
    for (size_t i = 0; i < base->counter_count; i++)
        sum += score(walk->base->counters.items[base->first_counter + i],
                     walk->test->counters.items[test->first_counter + i], edges);
    edges->overlap += sum;
}

static void score_values(const Walk *walk, const InstrFunction *base, const InstrFunction *test,
                         Channel channels[CHANNELS]) {
    for (size_t i = 0, j = 0; i < base->value_count && j < test->value_count;) {
        const InstrValue *left = &walk->base->values.items[base->first_value + i];
        const InstrValue *right = &walk->test->values.items[test->first_value + j];
        int order = instr_value_compare(left, right);
        Channel *channel = &channels[CHANNEL_FIRST_VALUE + left->kind];
        if (order == 0)
            channel->overlap += score(left->count, right->count, channel);
        i += order <= 0;
        j += order >= 0;
    }
}

static void score_function(const Walk *walk, const InstrFunction *base, const InstrFunction *test,
                           Channel channels[CHANNELS]) {
    score_edges(walk, base, test, &channels[CHANNEL_EDGES]);
    score_values(walk, base, test, channels);
}

static void index_base(Walk *walk) {
    const InstrFunction *all = walk->base->functions.items;
    size_t count = walk->base->functions.count;
    map_reserve(&walk->by_key, count);
    map_reserve(&walk->by_name, count);
    for (size_t i = 0; i < count; i++) {
        map_set(&walk->by_key, instr_function_key(&all[i]), i);
        size_t namesake = map_index(&walk->by_name, name_key(all[i].name), i);
        if (instr_function_compare(&all[i], &all[namesake]) < 0)
            map_set(&walk->by_name, name_key(all[i].name), i);
    }
}

/* The base function with the same code; failing that, one of the same name; or NULL. */
static const InstrFunction *counterpart(Walk *walk, const InstrFunction *test) {
    size_t namesake = map_get(&walk->by_name, name_key(test->name));
    if (namesake == MAP_ABSENT)
        return NULL;
    walk->named[namesake] = true;
    size_t same = map_get(&walk->by_key, instr_function_key(test));
    return &walk->base->functions.items[same == MAP_ABSENT ? namesake : same];
}

static void add_unscored(Overlap *overlap, Presence presence, const Sums *sums) {
    for (size_t i = 0; i < CHANNELS; i++) {
        Channel *channel = &overlap->channels[i];
        double *share = presence == PRESENCE_MISMATCH ? &channel->mismatched : &channel->test_only;
        if (channel->sum[TEST_RUN] >= 1)
            *share += (double)sums->of[i] / channel->sum[TEST_RUN];
    }
}

static void add_test_function(Walk *walk, const InstrFunction *test) {
    Overlap *overlap = walk->overlap;
    const InstrFunction *base = counterpart(walk, test);
    Sums sums[RUN_SIDES] = {base ? sums_of(walk->base, base) : (Sums){.max_edge = 0},
                            sums_of(walk->test, test)};
    OverlapFunction row = {
        .symbol = test->name,
        .sum = {sums[BASE_RUN].of[CHANNEL_EDGES], sums[TEST_RUN].of[CHANNEL_EDGES]},
        .test_max = sums[TEST_RUN].max_edge,
    };
    InstrDetail detail = {.function = test};
    if (!base) {
        row.presence = PRESENCE_TEST_ONLY;
        overlap->function_set.only[TEST_RUN]++;
    } else if (row.sum[TEST_RUN] > 0 && instr_function_compare(base, test) != 0) {
        row.presence = PRESENCE_MISMATCH;
        overlap->mismatches++;
    } else {
        overlap->function_set.shared++;
        detail.scored = row.sum[TEST_RUN] > 0;
    }
    if (row.presence != PRESENCE_SHARED)
        add_unscored(overlap, row.presence, &sums[TEST_RUN]);
    if (detail.scored) {
        for (size_t i = 0; i < CHANNELS; i++)
            for (int side = 0; side < RUN_SIDES; side++)
                detail.channels[i].sum[side] = (double)sums[side].of[i];
        score_function(walk, base, test, overlap->channels);
        score_function(walk, base, test, detail.channels);
        row.similarity = detail.channels[CHANNEL_EDGES].overlap;
    }
    VECTOR_PUSH(&overlap->functions, row);
    VECTOR_PUSH(&overlap->details, detail);
}

static void add_base_function(Walk *walk, const InstrFunction *base) {
    OverlapFunction row = {.symbol = base->name, .presence = PRESENCE_BASE_ONLY};
    row.sum[BASE_RUN] = sums_of(walk->base, base).of[CHANNEL_EDGES];
    VECTOR_PUSH(&walk->overlap->functions, row);
    walk->overlap->function_set.only[BASE_RUN]++;
}

void overlap_of_instrumented(Overlap *overlap, const InstrProfile *base, const InstrProfile *test,
                             bool context_counts) {
    add_totals(overlap, BASE_RUN, base, context_counts);
    add_totals(overlap, TEST_RUN, test, context_counts);
    InstrProfile *combined = instr_profile_combined(base);
    Walk walk = {combined, test, .named = allocate_zeroed(combined->functions.count, sizeof(bool)),
                 .overlap = overlap};
    index_base(&walk);
    VECTOR_RESERVE(&overlap->functions, test->functions.count + combined->functions.count);
    VECTOR_RESERVE(&overlap->details, test->functions.count);
    VECTOR_EACH (const InstrFunction, function, &test->functions)
        add_test_function(&walk, function);
    VECTOR_EACH (const InstrFunction, function, &combined->functions)
        if (!walk.named[map_get(&walk.by_name, name_key(function->name))])
            add_base_function(&walk, function);
    overlap->similarity = overlap->channels[CHANNEL_EDGES].overlap;
    map_free(&walk.by_key);
    map_free(&walk.by_name);
    free(walk.named);
    instr_profile_free(combined);
}
