/* Properties of call trees, on random stacks with recursion, inlining and several threads. */
#include <inttypes.h>

#include "model/profile.h"
#include "support.h"

enum { FUNCTIONS = 6, FIRST_INLINED = 4, SAMPLES = 120, SHARDS = 4 };

static NamePool *names;

static void open_pool(void) {
    names = name_pool_new();
}

static void close_pool(void) {
    name_pool_free(names);
}

TestSuite(call_tree, .init = open_pool, .fini = close_pool);

/* By function: the first is named "a", the second "b", and so on. */
typedef struct {
    uint64_t self[FUNCTIONS], inclusive[FUNCTIONS], total;
} Tally;

static void add_random_sample(uint64_t *seed, Profile *profile, Tally *tally) {
    ProfileEvent *event = profile_event(profile, name_intern(names, STR("cycles")), UNIT_COUNT);
    ProfileThread thread = {.tid = (int32_t)random_below(seed, 3)};
    uint32_t node = profile_root(profile, event, thread), innermost_real = 0;
    uint64_t weight = 1 + random_below(seed, 99);
    bool on_stack[FUNCTIONS] = {false};
    for (uint32_t level = 0, depth = 1 + random_below(seed, 6); level < depth; level++) {
        uint32_t number = random_below(seed, level == 0 ? FIRST_INLINED : FUNCTIONS);
        ProfileFunction function = {.symbol = name_intern(names, (Str){&"abcdef"[number], 1}),
                                    .inlined = number >= FIRST_INLINED};
        SourcePosition position = {.line = random_below(seed, 2)};
        node = profile_child(event, node, profile_frame(profile, function, position));
        innermost_real = function.inlined ? innermost_real : number;
        on_stack[number] = true;
    }
    profile_add(event, node, (Weight){1, weight});
    tally->total += weight;
    tally->self[innermost_real] += weight;
    for (size_t i = 0; i < FUNCTIONS; i++)
        tally->inclusive[i] += on_stack[i] ? weight : 0;
}

/* `seed` picks the samples, and `dealing` how they are shared out and merged. */
static Profile *random_profile(uint64_t seed, uint64_t dealing, Tally *tally) {
    Profile *shards[SHARDS];
    for (size_t i = 0; i < SHARDS; i++)
        shards[i] = profile_new();
    for (size_t i = 0; i < SAMPLES; i++)
        add_random_sample(&seed, shards[random_below(&dealing, SHARDS)], tally);
    for (uint32_t left = SHARDS - 1; left > 0; left--) {
        Error error;
        cr_assert(profile_merge(shards[random_below(&dealing, left)], shards[left], &error));
    }
    profile_finish(shards[0]);
    return shards[0];
}

Test(call_tree, self_weights_add_up_and_recursion_counts_once) {
    for (uint64_t seed = 1; seed <= 50; seed++) {
        Tally tally = {0};
        Profile *profile = random_profile(seed, seed, &tally);
        uint32_t *groups = allocate(profile->frames.count, sizeof *groups);
        for (size_t i = 0; i < profile->frames.count; i++)
            groups[i] =
                profile->functions.items[profile->frames.items[i].function].symbol->text[0] - 'a';
        GroupWeight sums[FUNCTIONS] = {0};
        const ProfileEvent *event = profile->events.items[0];
        profile_sum_groups(event, groups, sums, FUNCTIONS);
        uint64_t self = 0;
        for (size_t i = 0; i < FUNCTIONS; i++) {
            cr_assert(sums[i].self.value == tally.self[i] &&
                      sums[i].inclusive.value == tally.inclusive[i]);
            self += sums[i].self.value;
        }
        cr_assert(event->total.value == self && event->total.samples == SAMPLES);
        free(groups);
        profile_free(profile);
    }
}

static void describe(uint64_t seed, uint64_t dealing, Buffer *out) {
    Profile *profile = random_profile(seed, dealing, &(Tally){0});
    const CallNode *nodes = profile->events.items[0]->nodes.items;
    VECTOR_EACH (const CallNode, node, &profile->events.items[0]->nodes) {
        uint64_t below = 0;
        for (const CallNode *other = node; other < nodes + node->end; other++)
            below += other->self.value;
        cr_assert_eq(node->total.value, below);
        buffer_format(out, "%u %u %u %" PRIu64 "\n", node->parent, node->frame, node->end, below);
    }
    profile_free(profile);
}

Test(call_tree, the_tree_does_not_depend_on_how_samples_are_shared_out) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Buffer one = {0}, other = {0};
        describe(seed, 1, &one);
        describe(seed, seed + 1, &other);
        EXPECT_WRITTEN(&one, buffer_text(&other));
        buffer_free(&other);
    }
}
