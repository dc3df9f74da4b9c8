#include "merge/join/join.h"

#include "base/path.h"
#include "merge/join/candidates.h"
#include "merge/join/drift.h"
#include "merge/join/neighbours.h"
#include "merge/join/places.h"
#include "model/symbol.h"

typedef struct {
    bool sampled; /* by this event */
    /* The function whose code it ran. Its line may show that this is one which was inlined. */
    Candidate owner;
} FrameFacts;

typedef struct {
    const Coverage *coverage;
    const Profile *profile;
    ProfileJoin join;
    PlaceFinder *places;
    Candidate *chosen; /* for each sampled function; zeroed if it is unmatched */
    FrameFacts *frames;
} Joiner;

/* The only candidate that holds any of the frames' lines, or NULL. */
static const Candidate *pick_by_lines(Joiner *joiner, const Candidates *candidates,
                                      const ProfileFrame *frames, size_t frame_count) {
    const Candidate *picked = NULL;
    for (size_t i = 0; i < frame_count; i++) {
        SourcePosition position = frames[i].position;
        if (!position.file || position.relative)
            continue;
        VECTOR_EACH (const Candidate, candidate, candidates) {
            if (candidate == picked || !function_holds_line(*candidate, position.line) ||
                !place_may_be_in(joiner->places, position.file, candidate->file))
                continue;
            if (picked)
                return NULL;
            picked = candidate;
        }
    }
    return picked;
}

/* Every program has a main, so its name alone counts only when the frames name no file. */
static bool is_another_main(Joiner *joiner, const Candidate *candidate, const ProfileFrame *frames,
                            size_t frame_count) {
    if (!str_equal(name_str(candidate->function->symbol), STR("main")))
        return false;
    bool elsewhere = false;
    for (size_t i = 0; i < frame_count; i++) {
        const Name *file = frames[i].position.file;
        if (file && place_may_be_in(joiner->places, file, candidate->file))
            return false;
        /* A header's code may have been inlined. */
        elsewhere |= file && str_contains(path_base_name(name_str(file)), STR(".c"));
    }
    return elsewhere;
}

/* A namesake in another file than the stated one is another function. */
static void keep_in_file(Joiner *joiner, Candidates *found, const Name *spelled) {
    size_t kept = 0;
    VECTOR_EACH (const Candidate, candidate, found)
        if (place_may_be_in(joiner->places, spelled, candidate->file))
            found->items[kept++] = *candidate;
    found->count = kept;
}

static void match_function(Joiner *joiner, CandidateIndex *index, Candidates *found,
                           SampledFunction sampled) {
    const ProfileFunction *function = sampled.function;
    const ProfileFrame *frames = sampled.frames;
    size_t frame_count = sampled.frame_count;
    FunctionMatch *match = &joiner->join.matches.items[frames->function];
    if (str_equal(name_str(function->symbol), STR(UNKNOWN_SYMBOL))) {
        match->kind = UNMATCHED_NO_SYMBOL;
        return;
    }
    match->kind = candidates_find(index, function->symbol, found);
    if (function->definition.file)
        keep_in_file(joiner, found, function->definition.file);
    else if (found->count == 1 && is_another_main(joiner, found->items, frames, frame_count))
        found->count = 0;
    if (found->count == 0) {
        /* A mangled name that the coverage lacks is another instance, or another function. */
        Candidate defined = function->inlined && !symbol_is_mangled(name_str(function->symbol))
                                ? function_defined_at(joiner->places, function->definition)
                                : (Candidate){0};
        match->kind = defined.function ? MATCH_DEFINITION : UNMATCHED_NOT_COVERED;
        VECTOR_APPEND(found, &defined, (size_t)(defined.function != NULL));
    }
    match->candidates = (uint32_t)found->count;
    if (found->count == 0)
        return;
    const Candidate *picked =
        found->count == 1 ? found->items : pick_by_lines(joiner, found, frames, frame_count);
    if (picked)
        joiner->chosen[frames->function] = *picked;
    else
        match->kind = UNMATCHED_AMBIGUOUS;
}

static void match_functions(Joiner *joiner) {
    CandidateIndex *index = candidate_index_new(joiner->coverage);
    Candidates found = {0};
    for (SampledFunction sampled = {0}; next_sampled_function(joiner->profile, &sampled);)
        match_function(joiner, index, &found, sampled);
    VECTOR_FREE(&found);
    match_by_neighbours(&joiner->join, index, joiner->chosen);
    candidate_index_free(index);
}

/* A program may well have a `schedule` of its own. The coverage is taken for the kernel's only if
 * more of the kernel's functions fit it than of the others. */
static void reject_kernel_namesakes(Joiner *joiner) {
    const Profile *profile = joiner->profile;
    FunctionMatch *matches = joiner->join.matches.items;
    size_t in_kernel = 0, elsewhere = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (matches[i].candidates > 0)
            *(profile->functions.items[i].kernel ? &in_kernel : &elsewhere) += 1;
    for (size_t i = 0; i < profile->functions.count && in_kernel <= elsewhere; i++)
        if (profile->functions.items[i].kernel) {
            matches[i] = (FunctionMatch){.kind = UNMATCHED_KERNEL, .share = PROFILE_NONE};
            joiner->chosen[i] = (Candidate){0};
        }
}

static void name_other_modules(Joiner *joiner) {
    const ProfileFunction *functions = joiner->profile->functions.items;
    FunctionMatch *matches = joiner->join.matches.items;
    Map covered = {0};
    for (size_t i = 0; i < joiner->join.matches.count; i++)
        if (matches[i].candidates > 0)
            map_set(&covered, name_key(functions[i].module), 0);
    for (size_t i = 0; i < joiner->join.matches.count; i++)
        if (matches[i].kind == UNMATCHED_NOT_COVERED && functions[i].module &&
            map_get(&covered, name_key(functions[i].module)) == MAP_ABSENT)
            matches[i].kind = UNMATCHED_OTHER_MODULE;
    map_free(&covered);
}

static void place_frames(Joiner *joiner) {
    const Profile *profile = joiner->profile;
    ProfileJoin *join = &joiner->join;
    for (SampledFunction sampled = {0}; next_sampled_function(profile, &sampled);) {
        uint32_t index = sampled.frames->function;
        if (join->matches.items[index].kind != UNMATCHED_KERNEL)
            place_function(joiner->places, sampled, joiner->chosen[index],
                           &join->matches.items[index],
                           &join->places.items[sampled.frames - profile->frames.items]);
    }
    follow_edits(join, joiner->places, joiner->chosen);
    for (size_t i = 0; i < profile->frames.count; i++) {
        const ProfileFrame *frame = &profile->frames.items[i];
        Candidate matched = joiner->chosen[frame->function];
        Place place = join->places.items[i];
        bool at_home = matched.function && matched.file->path == place.path &&
                       function_holds_line(matched, place.line);
        Candidate holder = at_home || frame->position.relative
                               ? (Candidate){0}
                               : function_at_place(joiner->places, place);
        joiner->frames[i].owner = holder.function ? holder : matched;
    }
}

static void add_shares(Joiner *joiner) {
    ProfileJoin *join = &joiner->join;
    Map wanted = {0};
    for (size_t i = 0; i < joiner->profile->frames.count; i++) {
        const Candidate *chosen = &joiner->chosen[joiner->profile->frames.items[i].function];
        if (joiner->frames[i].sampled) {
            map_set(&wanted, (uintptr_t)chosen->function, 0);
            map_set(&wanted, (uintptr_t)joiner->frames[i].owner.function, 0);
        }
    }
    VECTOR_EACH (const FileCoverage, file, &joiner->coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            if (map_get(&wanted, (uintptr_t)function) != MAP_ABSENT) {
                map_set(&join->share_by_function, (uintptr_t)function, join->shares.count);
                VECTOR_PUSH(&join->shares, (FunctionShare){.file = file, .function = function});
            }
    map_free(&wanted);

    for (size_t i = 0; i < join->matches.count; i++) {
        const FunctionShare *share = profile_join_share(join, joiner->chosen[i].function);
        if (share)
            join->matches.items[i].share = (uint32_t)(share - join->shares.items);
    }
}

/* An ambiguous function is the project's own, so its samples do not pass to its caller. */
static void weigh_own(Joiner *joiner) {
    ProfileJoin *join = &joiner->join;
    size_t *owners = allocate(join->event->nodes.count, sizeof *owners);
    for (size_t i = 0; i < join->event->nodes.count; i++) {
        const CallNode *node = &join->event->nodes.items[i];
        owners[i] = MAP_ABSENT;
        if (node->parent == PROFILE_NONE)
            continue;
        const FunctionCount *owner = joiner->frames[node->frame].owner.function;
        uint32_t function = join->profile->frames.items[node->frame].function;
        if (owner)
            owners[i] = map_get(&join->share_by_function, (uintptr_t)owner);
        else if (join->matches.items[function].kind != UNMATCHED_AMBIGUOUS)
            owners[i] = owners[node->parent];
        if (owners[i] != MAP_ABSENT) {
            FunctionShare *share = &join->shares.items[owners[i]];
            share->own = saturating_add(share->own, node->self.value);
        }
    }
    free(owners);
}

static void weigh_shares(ProfileJoin *join) {
    const Profile *profile = join->profile;
    uint32_t *groups = allocate(profile->frames.count, sizeof *groups);
    for (size_t i = 0; i < profile->frames.count; i++)
        groups[i] = join->matches.items[profile->frames.items[i].function].share;
    GroupWeight *sums = allocate_zeroed(join->shares.count, sizeof *sums);
    profile_sum_groups(join->event, groups, sums, join->shares.count);
    for (size_t i = 0; i < join->shares.count; i++) {
        join->shares.items[i].self = sums[i].self.value;
        join->shares.items[i].inclusive = sums[i].inclusive.value;
        join->matched = saturating_add(join->matched, sums[i].self.value);
    }
    free(sums);
    free(groups);
}

static int compare_unmatched(const void *left, const void *right) {
    const UnmatchedFunction *a = left, *b = right;
    return a->self != b->self ? ORDER_OF(b->self, a->self) : ORDER_OF(a->function, b->function);
}

static void list_unmatched(ProfileJoin *join) {
    const Profile *profile = join->profile;
    uint32_t *groups = allocate(profile->frames.count, sizeof *groups);
    for (size_t i = 0; i < profile->frames.count; i++)
        groups[i] = profile->frames.items[i].function;
    GroupWeight *sums = allocate_zeroed(profile->functions.count, sizeof *sums);
    profile_sum_groups(join->event, groups, sums, profile->functions.count);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (sums[i].self.value > 0 && join->matches.items[i].share == PROFILE_NONE)
            VECTOR_PUSH(&join->unmatched, (UnmatchedFunction){i, sums[i].self.value});
    VECTOR_SORT(&join->unmatched, compare_unmatched);
    free(sums);
    free(groups);
}

typedef struct {
    Place place;
    uint64_t weight;
} HotPlace;

static int compare_places(const void *left, const void *right) {
    const Place *a = &((const HotPlace *)left)->place, *b = &((const HotPlace *)right)->place;
    return a->path != b->path ? name_compare(a->path, b->path) : ORDER_OF(a->line, b->line);
}

/* Places come in order. */
static void add_heat(Joiner *joiner, const HotPlace *hot) {
    ProfileJoin *join = &joiner->join;
    const Name *path = hot->place.path;
    if (join->heat.count == 0 || VECTOR_LAST(&join->heat).path != path)
        VECTOR_PUSH(&join->heat,
                    (FileHeat){.path = path, .file = coverage_find(joiner->coverage, path)});
    FileHeat *heat = &VECTOR_LAST(&join->heat);
    if (heat->lines.count == 0 || VECTOR_LAST(&heat->lines).line != hot->place.line)
        VECTOR_PUSH(&heat->lines, (LineHeat){.line = hot->place.line});
    LineHeat *line = &VECTOR_LAST(&heat->lines);
    line->weight = saturating_add(line->weight, hot->weight);
    heat->hottest = GREATER(heat->hottest, line->weight);
    join->hottest_line = GREATER(join->hottest_line, line->weight);
}

/* The frame of the innermost known line in a node's real function; else PROFILE_NONE. */
static uint32_t placed_frame(const ProfileJoin *join, uint32_t index) {
    const CallNode *nodes = join->event->nodes.items;
    while (!join->places.items[nodes[index].frame].path) {
        if (nodes[index].real == index)
            return PROFILE_NONE;
        index = nodes[index].parent;
    }
    return nodes[index].frame;
}

static void weigh_lines(Joiner *joiner) {
    ProfileJoin *join = &joiner->join;
    uint64_t *weights = allocate_zeroed(join->places.count, sizeof *weights);
    for (uint32_t i = 0; i < join->event->nodes.count; i++) {
        uint64_t self = join->event->nodes.items[i].self.value;
        uint32_t frame = self > 0 ? placed_frame(join, i) : PROFILE_NONE;
        if (frame != PROFILE_NONE)
            weights[frame] = saturating_add(weights[frame], self);
    }
    VECTOR(HotPlace) hot = {0};
    for (size_t i = 0; i < join->places.count; i++)
        if (weights[i] > 0)
            VECTOR_PUSH(&hot, (HotPlace){join->places.items[i], weights[i]});
    VECTOR_SORT(&hot, compare_places);
    VECTOR_EACH (const HotPlace, place, &hot)
        add_heat(joiner, place);
    VECTOR_FREE(&hot);
    free(weights);
}

ProfileJoin join_profile(const Profile *profile, const ProfileEvent *event,
                         const Coverage *coverage, SourceProvider sources) {
    Joiner joiner = {.coverage = coverage,
                     .profile = profile,
                     .join = {.profile = profile,
                              .event = event,
                              .has_coverage = coverage->files.count > 0,
                              .total = event->total.value},
                     .places = place_finder_new(coverage, sources),
                     .chosen = allocate_zeroed(profile->functions.count, sizeof(Candidate)),
                     .frames = allocate_zeroed(profile->frames.count, sizeof(FrameFacts))};
    VECTOR_ZEROED(&joiner.join.places, profile->frames.count);
    VECTOR_ZEROED(&joiner.join.matches, profile->functions.count);
    for (size_t i = 0; i < profile->functions.count; i++)
        joiner.join.matches.items[i] =
            (FunctionMatch){.kind = UNMATCHED_NOT_COVERED, .share = PROFILE_NONE};
    VECTOR_EACH (const CallNode, node, &event->nodes)
        if (node->parent != PROFILE_NONE)
            joiner.frames[node->frame].sampled = true;

    if (joiner.join.has_coverage) {
        match_functions(&joiner);
        reject_kernel_namesakes(&joiner);
        name_other_modules(&joiner);
    }
    place_frames(&joiner);
    if (joiner.join.has_coverage) {
        add_shares(&joiner);
        weigh_shares(&joiner.join);
        weigh_own(&joiner);
        list_unmatched(&joiner.join);
    }
    weigh_lines(&joiner);
    place_finder_free(joiner.places);
    free(joiner.chosen);
    free(joiner.frames);
    return joiner.join;
}
