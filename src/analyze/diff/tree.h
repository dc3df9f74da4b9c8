/* The call trees of two runs laid over each other, with their threads joined. */
#ifndef COVLAP_ANALYZE_DIFF_TREE_H
#define COVLAP_ANALYZE_DIFF_TREE_H

#include "analyze/diff/diff.h"

/* Index 0 of the weights is the baseline, and 1 the other run. */
typedef struct {
    const Name *symbol;
    uint64_t total[2], self[2];
    uint32_t parent; /* a lower index, or PROFILE_NONE for an outermost frame */
    /* In each run's profile: PROFILE_NONE if it has none here, or several of this symbol. */
    uint32_t function[2];
    uint32_t depth;
    uint32_t origin; /* its index before ordering */
} DiffNode;

/* Ordered by depth, then symbol. */
typedef VECTOR(DiffNode) DiffTree;

/* Both sides must have the event. No filter applies. */
DiffTree diff_tree(const Diff *diff, size_t side);

#endif
