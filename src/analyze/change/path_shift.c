#include "analyze/change/path_shift.h"

#include "base/map.h"
#include "base/number.h"
#include "base/path.h"

/* Thousands of files can be called mod.rs; only the shallowest of them get a vote. */
enum { MOST_CANDIDATES = 16 };

typedef struct {
    Str path;
    size_t next; /* the next known path with the same ending, or MAP_ABSENT */
} Ending;

typedef struct {
    VECTOR(Ending) endings;
    Map first_ending; /* by the hash of its text */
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

/* Drops the first folder; false if only a base name is left. */
static bool shorten(Str *path) {
    Str folder;
    return str_cut(*path, '/', &folder, path);
}

static void index_endings(Election *election, const PathList *known) {
    PathList ordered = {0};
    VECTOR_APPEND(&ordered, known->items, known->count);
    VECTOR_SORT(&ordered, deepest_first);
    VECTOR_EACH (const Str, path, &ordered) {
        Str ending = *path;
        do {
            uint64_t key = str_hash(ending);
            size_t next = map_get(&election->first_ending, key);
            map_set(&election->first_ending, key, election->endings.count);
            VECTOR_PUSH(&election->endings, (Ending){*path, next});
        } while (shorten(&ending));
    }
    VECTOR_FREE(&ordered);
}

static void vote_for(Election *election, Str from, Str to) {
    size_t next = election->shifts.count;
    size_t index = map_index(&election->shift_index, str_hash(from) * 31 + str_hash(to), next);
    if (index == next)
        VECTOR_PUSH(&election->shifts, (PathShift){from, to, 0});
    election->shifts.items[index].votes++;
}

static void cast_votes(Election *election, Str wanted) {
    Str ending = wanted;
    size_t index = map_get(&election->first_ending, str_hash(ending));
    while (index == MAP_ABSENT && shorten(&ending))
        index = map_get(&election->first_ending, str_hash(ending));
    for (int i = 0; i < MOST_CANDIDATES && index < election->endings.count; i++) {
        Str top = election->endings.items[index].path;
        if (str_strip_suffix(&top, ending))
            vote_for(election, str_take(wanted, wanted.size - ending.size), top);
        index = election->endings.items[index].next;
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
    if (wanted->count > 0)
        index_endings(&election, known);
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
    VECTOR_FREE(&election.endings);
    VECTOR_FREE(&election.shifts);
    map_free(&election.first_ending);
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
