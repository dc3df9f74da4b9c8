#include "analyze/gaps/sampled.h"

#include "model/symbol.h"
#include "model/symbol_parts.h"

static uint64_t position_key(const FileCoverage *file, const FunctionCount *function) {
    const FunctionCounts *all = &file->records.functions;
    return (uint64_t)(uintptr_t)(function->line ? all->items + functions_from(all, function->line)
                                                : function);
}

/* A function's share is that of all its instances. */
static void add_function_shares(GapList *list, const ProfileJoin *join) {
    Map weights = {0};
    VECTOR_EACH (const FunctionShare, share, &join->shares) {
        uint64_t key = position_key(share->file, share->function);
        map_set(
            &weights, key,
            (size_t)LESSER(saturating_add(map_index(&weights, key, 0), share->own), SIZE_MAX - 1));
    }
    VECTOR_EACH (Gap, gap, &list->found)
        if (gap->function) {
            size_t weight = map_get(&weights, position_key(gap->function_file, gap->function));
            gap->self_percent = percent_of(weight == MAP_ABSENT ? 0 : weight, join->total);
        }
    map_free(&weights);
}

/* For each frame, the index of the cause whose code it is in, or PROFILE_NONE. */
static uint32_t *causes_of_frames(const GapList *list, const ProfileJoin *join) {
    Map by_function = {0};
    for (size_t i = 0; i < list->gaps.count; i++) {
        const Gap *gap = list->gaps.items[i];
        if (gap->kind == GAP_FUNCTION)
            map_index(&by_function, position_key(gap->function_file, gap->function),
                      (size_t)(gap->cause - list->causes.items));
    }
    const Profile *profile = join->profile;
    uint32_t *causes = allocate(profile->frames.count, sizeof *causes);
    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t number = join->matches.items[profile->frames.items[i].function].share;
        const FunctionShare *share = number == PROFILE_NONE ? NULL : &join->shares.items[number];
        size_t cause = share && share->function->hits == 0
                           ? map_get(&by_function, position_key(share->file, share->function))
                           : MAP_ABSENT;
        causes[i] = cause == MAP_ABSENT ? PROFILE_NONE : (uint32_t)cause;
    }
    map_free(&by_function);
    return causes;
}

void gaps_add_samples(GapList *list, const ProfileJoin *join) {
    add_function_shares(list, join);
    uint32_t *causes = causes_of_frames(list, join);
    GroupWeight *sums = allocate_zeroed(list->causes.count, sizeof *sums);
    profile_sum_groups(join->event, causes, sums, list->causes.count);
    for (size_t i = 0; i < list->causes.count; i++) {
        Cause *cause = &list->causes.items[i];
        cause->sampled_percent = percent_of(sums[i].inclusive.value, join->total);
        if (cause->head->guard.file && cause->head->self_percent > 0 && join->heat.count == 0)
            cause->function_percent = cause->head->self_percent;
    }
    free(sums);
    free(causes);
}
