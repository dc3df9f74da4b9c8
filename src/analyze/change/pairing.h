/* Which files of the coverage, the patch and the baseline are the same file. */
#ifndef COVLAP_ANALYZE_CHANGE_PAIRING_H
#define COVLAP_ANALYZE_CHANGE_PAIRING_H

#include "analyze/change/change.h"

/* Any of them may be NULL. */
typedef struct {
    const FileCoverage *now;
    const FilePatch *patch;
    const FileCoverage *before;
    const Name *path;     /* where its source would be now; NULL if it was deleted */
    const Name *old_path; /* where the patch says that the file was, spelled as current paths are */
    bool expects_data;    /* it has none, though it is of a kind that was measured */
} FilePair;

typedef struct {
    const ChangeInputs *inputs;
    /* First one for each file of the current coverage, in its order; then those that it lacks. */
    VECTOR(FilePair) pairs;
    VECTOR(UnseenFile) unseen; /* those that are sources, by their paths in the current tree */
    bool measures_tests;       /* some test code has data */
    bool has_sources;          /* some measured file's source was found */
    const Name *stray_patch_path, *stray_baseline_path; /* as in Change */
} Pairing;

/* In this order, once `pairs` holds the current files. */
void pair_patch(Pairing *pairing);
void pair_baseline(Pairing *pairing);

static inline bool pairing_keeps(const Pairing *pairing, Str path) {
    return pairing->inputs->tree.keeps(pairing->inputs->tree.context, path);
}

/* From the root, if it lies under it. */
Str pairing_name(const Pairing *pairing, const Name *path);

#endif
