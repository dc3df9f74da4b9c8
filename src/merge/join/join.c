#include "merge/join/join.h"

#include "base/path.h"
#include "merge/join/candidates.h"
#include "merge/join/neighbours.h"
#include "merge/join/places.h"

typedef struct {
    bool sampled; /* by this event */
    Place place;
    /* The function whose code it ran. Its line may show that this is one which was inlined. */
    Candidate owner;
} FrameFacts;

typedef struct {
    const Dataset *dataset;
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

static void match_function(Joiner *joiner, CandidateIndex *index, Candidates *found,
                           const ProfileFrame *frames, size_t frame_count) {
    const ProfileFunction *function = &joiner->profile->functions.items[frames->function];
    FunctionMatch *match = &joiner->join.matches.items[frames->function];
    if (str_equal(name_str(function->symbol), STR(UNKNOWN_SYMBOL))) {
        match->kind = UNMATCHED_NO_SYMBOL;
        return;
    }
    match->kind = candidates_find(index, function->symbol, found);
    if (found->count == 1 && is_another_main(joiner, found->items, frames, frame_count)) {
        match->kind = UNMATCHED_NOT_COVERED;
        found->count = 0;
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
    CandidateIndex *index = candidate_index_new(&joiner->dataset->coverage);
    Candidates found = {0};
    const ProfileFrame *frames = joiner->profile->frames.items;
    size_t count = joiner->profile->frames.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && frames[end].function == frames[first].function)
            end++;
        match_function(joiner, index, &found, frames + first, end - first);
    }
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
    for (size_t i = 0; i < joiner->profile->frames.count; i++) {
        const ProfileFrame *frame = &joiner->profile->frames.items[i];
        FrameFacts *facts = &joiner->frames[i];
        MatchKind kind = joiner->join.matches.items[frame->function].kind;
        /* libc's "malloc.c" is not the project's. */
        bool foreign = kind == UNMATCHED_OTHER_MODULE &&
                       !str_contains(name_str(frame->position.file), STR("/"));
        if (!facts->sampled || kind == UNMATCHED_KERNEL || foreign)
            continue;
        Candidate matched = joiner->chosen[frame->function];
        facts->place = place_find(joiner->places, frame->position, matched);
        bool at_home = matched.function && matched.file->path == facts->place.path &&
                       function_holds_line(matched, facts->place.line);
        Candidate holder = at_home || frame->position.relative
                               ? (Candidate){0}
                               : place_function(joiner->places, facts->place);
        facts->owner = holder.function ? holder : matched;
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
    VECTOR_EACH (const FileCoverage, file, &joiner->dataset->coverage.files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            if (map_get(&wanted, (uintptr_t)function) != MAP_ABSENT) {
                map_set(&join->share_by_function, (uintptr_t)function, join->shares.count);
                VECTOR_PUSH(&join->shares, (FunctionShare){.file = file, .function = function});
            }
    map_free(&wanted);

    for (size_t i = 0; i < join->matches.count; i++) {
        const FunctionShare *share = profile_join_share(join, joiner->chosen[i].function);
        if (share) {
            FunctionMatch *match = &join->matches.items[i];
            match->share = (uint32_t)(share - join->shares.items);
            match->path = share->file->path;
            match->line = share->function->line;
        }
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
        VECTOR_PUSH(
            &join->heat,
            (FileHeat){.path = path, .file = coverage_find(&joiner->dataset->coverage, path)});
    FileHeat *heat = &VECTOR_LAST(&join->heat);
    if (heat->lines.count == 0 || VECTOR_LAST(&heat->lines).line != hot->place.line)
        VECTOR_PUSH(&heat->lines, (LineHeat){.line = hot->place.line});
    LineHeat *line = &VECTOR_LAST(&heat->lines);
    line->weight = saturating_add(line->weight, hot->weight);
    heat->hottest = GREATER(heat->hottest, line->weight);
    join->hottest_line = GREATER(join->hottest_line, line->weight);
}

/* Frames are ordered by file and line, so a function's first place is its lowest. */
static void weigh_lines(Joiner *joiner) {
    ProfileJoin *join = &joiner->join;
    uint64_t *weights = allocate_zeroed(joiner->profile->frames.count, sizeof *weights);
    VECTOR_EACH (const CallNode, node, &join->event->nodes)
        if (node->parent != PROFILE_NONE)
            weights[node->frame] = saturating_add(weights[node->frame], node->self.value);

    VECTOR(HotPlace) hot = {0};
    for (size_t i = 0; i < joiner->profile->frames.count; i++) {
        const ProfileFrame *frame = &joiner->profile->frames.items[i];
        FunctionMatch *match = &join->matches.items[frame->function];
        Place place = joiner->frames[i].place;
        if (place.path && !match->path) {
            match->path = place.path;
            match->line = place.line;
        }
        if (place.path && weights[i] > 0)
            VECTOR_PUSH(&hot, (HotPlace){place, weights[i]});
    }
    VECTOR_SORT(&hot, compare_places);
    VECTOR_EACH (const HotPlace, place, &hot)
        add_heat(joiner, place);
    VECTOR_FREE(&hot);
    free(weights);
}

ProfileJoin join_profile(const Dataset *dataset, const ProfileEvent *event) {
    const Profile *profile = dataset->profile;
    Joiner joiner = {.dataset = dataset,
                     .profile = profile,
                     .join = {.profile = profile,
                              .event = event,
                              .has_coverage = dataset->coverage.files.count > 0,
                              .total = event->total.value},
                     .places = place_finder_new(dataset),
                     .chosen = allocate_zeroed(profile->functions.count, sizeof(Candidate)),
                     .frames = allocate_zeroed(profile->frames.count, sizeof(FrameFacts))};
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
