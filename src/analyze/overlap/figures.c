#include "analyze/overlap/figures.h"

#include <math.h>

typedef struct {
    const char *metric, *meaning, *headline;
} Words;

double overlap_percent(double fraction) {
    return fabs(fraction - 1) < 1e-10 ? 100 : fraction * 100;
}

static void add(OverlapFigures *figures, Words words, bool is_percent, Cell value) {
    VECTOR_PUSH(figures,
                (OverlapFigure){words.metric, words.meaning, words.headline, is_percent, value});
}

static void add_count(OverlapFigures *figures, const char *metric, const char *meaning,
                      uint64_t count) {
    add(figures, (Words){metric, meaning, NULL}, false,
        (Cell){.type = CELL_UNSIGNED, .count = count});
}

static void add_fraction(OverlapFigures *figures, Words words, bool defined, double fraction) {
    add(figures, words, true,
        (Cell){.type = defined ? CELL_REAL : CELL_NULL, .real = overlap_percent(fraction)});
}

static void add_share(OverlapFigures *figures, Words words, uint64_t part, uint64_t whole) {
    add(figures, words, true,
        (Cell){.type = whole > 0 ? CELL_REAL : CELL_NULL, .real = percent_of(part, whole)});
}

typedef struct {
    Words overlap, shared, base_only, test_only;
} SetWords;

static const SetWords function_words = {
    {"function_overlap", "functions in both, of those in either", "Functions in both"},
    {"shared_functions", "functions in both", NULL},
    {"base_only_functions", "functions only in the base", NULL},
    {"test_only_functions", "functions only in the test", NULL},
};

static const SetWords hot_function_words = {
    {"hot_function_overlap", "functions hot in both, of those hot in either",
     "Hot functions in both"},
    {"shared_hot_functions", "functions hot in both", NULL},
    {"base_only_hot_functions", "functions hot only in the base", NULL},
    {"test_only_hot_functions", "functions hot only in the test", NULL},
};

static const SetWords hot_block_words = {
    {"hot_block_overlap", "blocks hot in both, of those hot in either", "Hot blocks in both"},
    {"shared_hot_blocks", "blocks hot in both", NULL},
    {"base_only_hot_blocks", "blocks hot only in the base", NULL},
    {"test_only_hot_blocks", "blocks hot only in the test", NULL},
};

static void add_set_counts(OverlapFigures *figures, const SetWords *words, SetOverlap set) {
    add_count(figures, words->shared.metric, words->shared.meaning, set.shared);
    add_count(figures, words->base_only.metric, words->base_only.meaning, set.only[BASE_RUN]);
    add_count(figures, words->test_only.metric, words->test_only.meaning, set.only[TEST_RUN]);
}

static void add_set(OverlapFigures *figures, const SetWords *words, SetOverlap set) {
    add_share(figures, words->overlap, set.shared, set_overlap_size(set));
    add_set_counts(figures, words, set);
}

static void add_sampled(OverlapFigures *figures, const Overlap *overlap) {
    add_fraction(figures, (Words){"similarity", "how alike the shares of weight are", "Similarity"},
                 overlap_has_similarity(overlap), overlap->similarity);
    if (!overlap->other_units)
        add_share(figures,
                  (Words){"sample_overlap", "how alike the raw counts are", "Sample overlap"},
                  overlap->common, overlap->either);
    add_share(figures, (Words){"base_unique", "base weight in blocks that the test lacks", NULL},
              overlap->unique[BASE_RUN], overlap->total[BASE_RUN]);
    add_share(figures, (Words){"test_unique", "test weight in blocks that the base lacks", NULL},
              overlap->unique[TEST_RUN], overlap->total[TEST_RUN]);
    add_count(figures, "base_total", "weight of the base", overlap->total[BASE_RUN]);
    add_count(figures, "test_total", "weight of the test", overlap->total[TEST_RUN]);
    add_set(figures, &function_words, overlap->function_set);
    /* Without any weight the threshold is 0, and everything would be hot. */
    if (!overlap_has_similarity(overlap))
        return;
    add_set(figures, &hot_function_words, overlap->hot_functions);
    if (overlap->has_lines)
        add_set(figures, &hot_block_words, overlap->hot_blocks);
}

typedef struct {
    Words overlap, mismatched, test_only, base_total, test_total;
} ChannelWords;

#define CHANNEL_WORDS(id, things, title)                                                           \
    {                                                                                              \
        {id "_overlap", "how alike the shares of " things " are", title " overlap"},               \
            {id "_mismatched", "test " things " in functions whose code differs", NULL},           \
            {id "_test_only", "test " things " in functions that the base lacks", NULL},           \
            {id "_base_total", things " of the base", NULL},                                       \
            {id "_test_total", things " of the test", NULL},                                       \
    }

static const ChannelWords channel_words[CHANNELS] = {
    CHANNEL_WORDS("edge", "edge counts", "Edge"),
    CHANNEL_WORDS("indirect_call", "indirect calls", "Indirect call"),
    CHANNEL_WORDS("memop", "memory operations", "Memory operation"),
    CHANNEL_WORDS("vtable", "vtable uses", "Vtable"),
};

static uint64_t whole_number(double sum) {
    return sum < 0x1p64 ? (uint64_t)sum : UINT64_MAX;
}

static void add_channel(OverlapFigures *figures, const ChannelWords *words,
                        const Channel *channel) {
    uint64_t base = whole_number(channel->sum[BASE_RUN]);
    uint64_t test = whole_number(channel->sum[TEST_RUN]);
    add_fraction(figures, words->overlap, base > 0 && test > 0, channel->overlap);
    add_fraction(figures, words->mismatched, test > 0, channel->mismatched);
    add_fraction(figures, words->test_only, test > 0, channel->test_only);
    add_count(figures, words->base_total.metric, words->base_total.meaning, base);
    add_count(figures, words->test_total.metric, words->test_total.meaning, test);
}

static void add_instrumented(OverlapFigures *figures, const Overlap *overlap) {
    for (size_t i = 0; i < CHANNELS; i++) {
        const Channel *channel = &overlap->channels[i];
        if (i == CHANNEL_EDGES || channel_has_counts(channel))
            add_channel(figures, &channel_words[i], channel);
    }
    add_set_counts(figures, &function_words, overlap->function_set);
    add_count(figures, "mismatched_functions", "functions whose code differs", overlap->mismatches);
}

typedef struct {
    Words tested, untested, unmatched, tested_of_matched;
} TestedWords;

#define TESTED_WORDS(thing)                                                                        \
    {                                                                                              \
        {"in_tested_" thing "s", "samples in " thing "s that the tests ran",                       \
         "In tested " thing "s"},                                                                  \
            {"in_untested_" thing "s", "samples in " thing "s that the tests never ran",           \
             "In untested " thing "s"},                                                            \
            {"in_unmatched_" thing "s", "samples in no " thing " of the coverage",                 \
             "In no known " thing},                                                                \
            {"tested_of_matched_" thing "s", "the tested part of samples in known " thing "s",     \
             NULL},                                                                                \
    }

static void add_tested_weight(OverlapFigures *figures, const TestedWords *words,
                              const TestedWeight *weight, uint64_t total) {
    uint64_t matched = saturating_add(weight->run, weight->unrun);
    add_share(figures, words->tested, weight->run, total);
    add_share(figures, words->untested, weight->unrun, total);
    add_share(figures, words->unmatched, total - LESSER(matched, total), total);
    add_share(figures, words->tested_of_matched, weight->run, matched);
}

static void add_tested(OverlapFigures *figures, const Overlap *overlap) {
    static const TestedWords functions = TESTED_WORDS("function"), lines = TESTED_WORDS("line");
    uint64_t total = overlap->total[TEST_RUN];
    add_tested_weight(figures, &functions, &overlap->in_functions, total);
    if (overlap->has_lines)
        add_tested_weight(figures, &lines, &overlap->in_lines, total);
    add_count(figures, "profile_total", "weight of the profile", total);
}

void overlap_figures(OverlapFigures *figures, const Overlap *overlap) {
    figures->count = 0;
    if (overlap->method == OVERLAP_TESTED)
        add_tested(figures, overlap);
    else if (overlap->method == OVERLAP_INSTRUMENTED)
        add_instrumented(figures, overlap);
    else
        add_sampled(figures, overlap);
}
