/* A baseline often comes from another checkout, and its build folder from another place again. So
 * equal paths are paired first, and the rest one shift of folders at a time. */
#include "analyze/change/pairing.h"
#include "analyze/change/path_shift.h"
#include "base/path.h"

enum { MAX_SHIFTS = 8 };

typedef struct {
    Pairing *pairing;
    const Coverage *baseline;
    bool *taken; /* for each file of the baseline */
    size_t paired;
    PathShift main_shift; /* the one that paired the most */
    size_t main_paired;
    Buffer path;
} Matcher;

/* The two paths under which the baseline may hold a file: the patch's old one, and its own. The
 * second serves a renamed file too, since loading may have found its source under the new name. */
enum { BY_OLD_PATH, BY_OWN_PATH, PATH_CHOICES };

static const Name *wanted_path(const FilePair *pair, int choice) {
    if (pair->before || (pair->patch && !pair->old_path))
        return NULL;
    if (choice == BY_OLD_PATH && pair->old_path)
        return pair->old_path;
    bool first_try = (choice == BY_OLD_PATH) == (pair->old_path == NULL);
    return pair->now && first_try && pair->now->path != pair->old_path ? pair->now->path : NULL;
}

static bool take(Matcher *matcher, FilePair *pair, const Name *path) {
    const FileCoverage *file = path ? coverage_find(matcher->baseline, path) : NULL;
    if (!file || matcher->taken[file - matcher->baseline->files.items])
        return false;
    matcher->taken[file - matcher->baseline->files.items] = true;
    pair->before = file;
    return true;
}

/* A shift with no votes leaves paths as they are. */
static void pair_with_shift(Matcher *matcher, PathShift shift) {
    size_t paired = 0;
    for (int choice = 0; choice < PATH_CHOICES; choice++) {
        VECTOR_EACH (FilePair, pair, &matcher->pairing->pairs) {
            const Name *path = wanted_path(pair, choice);
            if (path && shift.votes > 0)
                path = path_shift_apply(shift, name_str(path), &matcher->path)
                           ? name_find(matcher->pairing->inputs->names, buffer_str(&matcher->path))
                           : NULL;
            paired += take(matcher, pair, path);
        }
    }
    matcher->paired += paired;
    if (paired > matcher->main_paired) {
        matcher->main_paired = paired;
        matcher->main_shift = shift;
    }
}

/* Once some files are paired, one shared base name no longer shows that two files are the same.
 * A whole name from the root, found outside the root, does. */
static bool shift_is_plausible(const void *context, PathShift shift) {
    const Matcher *matcher = context;
    Str root = matcher->pairing->inputs->root, from = shift.from;
    str_strip_suffix(&from, STR("/"));
    return matcher->paired == 0 || shift.votes > 1 ||
           ((from.size == 0 || path_is_within(root, from, NULL)) &&
            !path_is_within(shift.to, root, NULL));
}

static PathShift next_shift(const Matcher *matcher) {
    PathList wanted = {0}, known = {0};
    VECTOR_EACH (const FilePair, pair, &matcher->pairing->pairs) {
        for (int choice = 0; choice < PATH_CHOICES; choice++)
            if (wanted_path(pair, choice))
                VECTOR_PUSH(&wanted, name_str(wanted_path(pair, choice)));
    }
    for (size_t i = 0; i < matcher->baseline->files.count; i++)
        if (!matcher->taken[i])
            VECTOR_PUSH(&known, name_str(matcher->baseline->files.items[i].path));
    PathShift shift = path_shift_find(&wanted, &known, shift_is_plausible, matcher);
    VECTOR_FREE(&wanted);
    VECTOR_FREE(&known);
    return shift;
}

static Str in_current_tree(Matcher *matcher, const FileCoverage *file) {
    PathShift back = {matcher->main_shift.to, matcher->main_shift.from, matcher->main_shift.votes};
    Str path = name_str(file->path);
    return path_shift_apply(back, path, &matcher->path) ? buffer_str(&matcher->path) : path;
}

static void add_leftovers(Matcher *matcher) {
    Pairing *pairing = matcher->pairing;
    VECTOR_EACH (FilePair, pair, &pairing->pairs)
        if (!pair->now && pair->before && !pairing_keeps(pairing, name_str(pair->old_path)))
            pair->before = NULL;
    for (size_t i = 0; i < matcher->baseline->files.count; i++) {
        const FileCoverage *file = &matcher->baseline->files.items[i];
        Str path = in_current_tree(matcher, file);
        /* The baseline is loaded without path filters, which are written for the current tree. */
        if (matcher->taken[i] || is_system_header(path) || !pairing_keeps(pairing, path))
            continue;
        const Name *now_at = matcher->paired > 0 ? name_intern(pairing->inputs->names, path) : NULL;
        VECTOR_PUSH(&pairing->pairs, (FilePair){.before = file, .path = now_at});
    }
}

void pair_baseline(Pairing *pairing) {
    const Coverage *baseline = &pairing->inputs->baseline->coverage;
    Matcher matcher = {.pairing = pairing,
                       .baseline = baseline,
                       .taken = allocate_zeroed(baseline->files.count, sizeof(bool))};
    pair_with_shift(&matcher, (PathShift){0});
    for (int i = 0; i < MAX_SHIFTS; i++) {
        PathShift shift = next_shift(&matcher);
        if (shift.votes == 0)
            break;
        pair_with_shift(&matcher, shift);
    }
    if (matcher.paired == 0 && baseline->files.count > 0)
        pairing->stray_baseline_path = baseline->files.items[0].path;
    add_leftovers(&matcher);
    free(matcher.taken);
    buffer_free(&matcher.path);
}
