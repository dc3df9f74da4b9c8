/* What a profile says about gaps and causes. */
#include "analyze/causes/steps.h"
#include "analyze/function_names.h"

/* A function's share is that of all its instances. */
static void add_function_shares(GapList *list, const ProfileJoin *join) {
    Map weights = {0};
    VECTOR_EACH (const FunctionShare, share, &join->shares) {
        size_t *weight = map_at(&weights, position_key(share->file, share->function));
        *weight = (size_t)LESSER(saturating_add(*weight, share->own), SIZE_MAX - 1);
    }
    VECTOR_EACH (Gap, gap, &list->found)
        if (gap->function)
            gap->node->self_percent = percent_of(
                map_value(&weights, position_key(gap->function_file, gap->function)), join->total);
    map_free(&weights);
}

/* For each frame, the index of the cause whose code it is in, or PROFILE_NONE. */
static uint32_t *causes_of_frames(const GapList *list, const ProfileJoin *join) {
    Map causes = {0}; /* by the lines that have samples, and by uncalled functions */
    VECTOR_EACH (const Place, place, &join->places)
        map_set(&causes, map_key(name_key(place->path), place->line), PROFILE_NONE);
    VECTOR_EACH (const Cause, cause, &list->causes)
        for (size_t i = 0, index = (size_t)(cause - list->causes.items); i < cause->gap_count;
             i++) {
            const Gap *gap = cause->gaps[i];
            if (gap->kind == GAP_FUNCTION)
                map_index(&causes, position_key(gap->function_file, gap->function), index);
            for (uint32_t k = 0; k < gap->line_count; k++)
                if (map_has(&causes, map_key(name_key(gap->file->path), gap->lines[k])))
                    map_set(&causes, map_key(name_key(gap->file->path), gap->lines[k]), index);
        }
    const Profile *profile = join->profile;
    uint32_t *of_frames = allocate(profile->frames.count, sizeof *of_frames);
    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t number = join->matches.items[profile->frames.items[i].function].share;
        const FunctionShare *share = number == PROFILE_NONE ? NULL : &join->shares.items[number];
        const Place *place = &join->places.items[i];
        size_t cause = map_get(&causes, map_key(name_key(place->path), place->line));
        if (cause == PROFILE_NONE && share && share->function->hits == 0)
            cause = map_get(&causes, position_key(share->file, share->function));
        of_frames[i] = cause == MAP_ABSENT ? PROFILE_NONE : (uint32_t)cause;
    }
    map_free(&causes);
    return of_frames;
}

/* Inlined library code would bury the project's own calls. */
static Str describe_stack(const ProfileJoin *join, uint32_t leaf, Arena *arena) {
    enum { MAX_FRAMES = 24 };
    const CallNode *nodes = join->event->nodes.items;
    ListedFunction shown[MAX_FRAMES];
    size_t count = 0;
    for (const CallNode *node = &nodes[leaf]; node->parent != PROFILE_NONE && count < MAX_FRAMES;
         node = &nodes[node->parent]) {
        const ProfileFunction *function = profile_function_at(join->profile, node);
        if (!function->kernel && (!function->inlined || join->places.items[node->frame].path) &&
            !str_equal(name_str(function->symbol), STR(UNKNOWN_SYMBOL)))
            shown[count++] =
                listed_profile_function(join, join->profile->frames.items[node->frame].function);
    }
    functions_name_apart(shown, count, arena);
    Buffer text = {0};
    while (count-- > 0) {
        buffer_add(&text, shown[count].name);
        buffer_add_byte(&text, '\n');
    }
    Str stack = arena_copy(arena, buffer_str(&text));
    buffer_free(&text);
    return stack;
}

static void add_heaviest_stacks(GapList *list, const ProfileJoin *join, const uint32_t *causes) {
    const CallNode *nodes = join->event->nodes.items;
    /* For each node, the heaviest at or below it; 0, a root, weighs nothing. */
    uint32_t *below = allocate_zeroed(join->event->nodes.count, sizeof *below);
    uint32_t *of_cause = allocate_zeroed(list->causes.count, sizeof *of_cause);
    for (uint32_t i = (uint32_t)join->event->nodes.count; i-- > 0;) {
        if (nodes[i].parent == PROFILE_NONE)
            continue;
        below[i] = nodes[i].self.value >= nodes[below[i]].self.value ? i : below[i];
        uint64_t weight = nodes[below[i]].self.value;
        uint32_t cause = causes[nodes[i].frame];
        if (weight >= nodes[below[nodes[i].parent]].self.value)
            below[nodes[i].parent] = below[i];
        if (cause != PROFILE_NONE && weight >= nodes[of_cause[cause]].self.value)
            of_cause[cause] = below[i];
    }
    for (size_t i = 0; i < list->causes.count; i++)
        if (of_cause[i] != 0)
            list->causes.items[i].heaviest_stack =
                describe_stack(join, of_cause[i], list->arenas.items);
    free(below);
    free(of_cause);
}

void gaps_add_samples(GapList *list, const ProfileJoin *join) {
    add_function_shares(list, join);
    uint32_t *causes = causes_of_frames(list, join);
    GroupWeight *sums = allocate_zeroed(list->causes.count, sizeof *sums);
    profile_sum_groups(join->event, causes, sums, list->causes.count);
    for (size_t i = 0; i < list->causes.count; i++) {
        Cause *cause = &list->causes.items[i];
        cause->sampled_percent = percent_of(sums[i].inclusive.value, join->total);
        if (cause->head->guard.file && cause->head->node->self_percent > 0 && join->heat.count == 0)
            cause->function_percent = cause->head->node->self_percent;
    }
    add_heaviest_stacks(list, join, causes);
    free(sums);
    free(causes);
}
