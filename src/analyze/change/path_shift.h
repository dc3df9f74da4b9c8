/* Finds out that two lists name the same files under different top folders. */
#ifndef COVLAP_ANALYZE_CHANGE_PATH_SHIFT_H
#define COVLAP_ANALYZE_CHANGE_PATH_SHIFT_H

#include "base/buffer.h"
#include "base/vector.h"

/* Normalised paths, borrowed. */
typedef VECTOR(Str) PathList;

/* A wanted path that starts with `from` is known with `to` in its place. Each is empty or ends in a
 * slash, and points into one of the paths. */
typedef struct {
    Str from, to;
    size_t votes; /* how many wanted paths suggest it; 0: there is no such shift */
} PathShift;

typedef bool ShiftRule(const void *context, PathShift shift);

/* Each wanted path votes for the shifts that lead to the known paths which share the longest ending
 * with it. Of those that the rule allows, the one with the most votes wins, and then the one with
 * the fewest folders. If that leaves a tie, none does. */
PathShift path_shift_find(const PathList *wanted, const PathList *known, ShiftRule *allows,
                          const void *context);

/* Replaces the buffer's contents with the shifted path. False if the shift does not apply to it. */
bool path_shift_apply(PathShift shift, Str path, Buffer *shifted);

#endif
