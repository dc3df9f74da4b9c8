/* Which files of the coverage, the patch and the baseline are the same file. */
#ifndef COVLAP_ANALYZE_CHANGE_PAIRING_H
#define COVLAP_ANALYZE_CHANGE_PAIRING_H

#include "analyze/change/change.h"

/* Any of them may be NULL. */
typedef struct {
    const FileCoverage *now;
    const FilePatch *patch;
    const FileCoverage *before;
    const Name *old_path; /* where the patch says that the file was, spelled as current paths are */
} FilePair;

typedef struct {
    const ChangeInputs *inputs;
    /* First one for each file of the current coverage, in its order; then those that it lacks. */
    VECTOR(FilePair) pairs;
    UnmeasuredFiles unmeasured;
    const Name *stray_patch_path, *stray_baseline_path; /* as in Change */
} Pairing;

/* In this order, once `pairs` holds the current files. */
void pair_patch(Pairing *pairing);
void pair_baseline(Pairing *pairing);

static inline bool pairing_keeps(const Pairing *pairing, Str path) {
    return !pairing->inputs->keeps || pairing->inputs->keeps(pairing->inputs->context, path);
}

void pairing_add_unmeasured(Pairing *pairing, const Name *path, const char *why);

#endif
