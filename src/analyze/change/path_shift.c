#include "analyze/change/path_shift.h"

#include "base/map.h"
#include "base/number.h"
#include "base/path.h"
#include "base/suffix_map.h"

/* Thousands of files can be called mod.rs; only the shallowest of them get a vote. */
enum { MAX_CANDIDATES = 16 };

typedef struct {
    PathList known; /* the deepest first */
    SuffixMap endings;
    VECTOR(PathShift) shifts;
    Map shift_index;
} Election;

static size_t depth_of(Str path) {
    return str_count_byte(path, '/');
}

static int deepest_first(const void *left, const void *right) {
    Str a = *(const Str *)left, b = *(const Str *)right;
    size_t a_depth = depth_of(a), b_depth = depth_of(b);
    return a_depth != b_depth ? ORDER_OF(b_depth, a_depth) : str_compare(b, a);
}

static void vote_for(Election *election, Str from, Str to) {
    size_t next = election->shifts.count;
    size_t index = map_index(&election->shift_index, str_hash(from) * 31 + str_hash(to), next);
    if (index == next)
        VECTOR_PUSH(&election->shifts, (PathShift){from, to, 0});
    election->shifts.items[index].votes++;
}

static void cast_votes(Election *election, Str wanted) {
    SharedSuffix found = suffix_map_find(&election->endings, 0, wanted);
    for (int i = 0; i < MAX_CANDIDATES && found.shared > 0 && found.index < election->known.count;
         i++, suffix_map_next(&election->endings, &found)) {
        Str path = election->known.items[found.index];
        vote_for(election, str_take(wanted, wanted.size - found.size),
                 str_take(path, path.size - found.size));
    }
}

/* Positive if `a` is the more likely. */
static int likelihood_order(PathShift a, PathShift b) {
    size_t a_depth = depth_of(a.from) + depth_of(a.to), b_depth = depth_of(b.from) + depth_of(b.to);
    return a.votes != b.votes ? ORDER_OF(a.votes, b.votes) : ORDER_OF(b_depth, a_depth);
}

PathShift path_shift_find(const PathList *wanted, const PathList *known, ShiftRule *allows,
                          const void *context) {
    Election election = {0};
    VECTOR_APPEND(&election.known, known->items, wanted->count > 0 ? known->count : 0);
    VECTOR_SORT(&election.known, deepest_first);
    for (size_t i = 0; i < election.known.count; i++)
        suffix_map_add(&election.endings, 0, election.known.items[i], i);
    VECTOR_EACH (const Str, path, wanted)
        cast_votes(&election, *path);
    PathShift best = {0};
    bool tied = false;
    VECTOR_EACH (const PathShift, shift, &election.shifts) {
        int order = likelihood_order(*shift, best);
        if (order >= 0 && allows(context, *shift)) {
            best = *shift;
            tied = order == 0;
        }
    }
    VECTOR_FREE(&election.known);
    VECTOR_FREE(&election.shifts);
    suffix_map_free(&election.endings);
    map_free(&election.shift_index);
    return tied ? (PathShift){0} : best;
}

bool path_shift_apply(PathShift shift, Str path, Buffer *shifted) {
    if (shift.votes == 0 || !str_strip_prefix(&path, shift.from) || path_is_absolute(path))
        return false;
    shifted->size = 0;
    buffer_add(shifted, shift.to);
    buffer_add(shifted, path);
    return true;
}
