/* Removes from one file's merged records what markers and options exclude. */
#ifndef COVLAP_MERGE_EXCLUSION_H
#define COVLAP_MERGE_EXCLUSION_H

#include "merge/markers.h"

typedef struct {
    const FilterOptions *options;
    const Regex *functions; /* may be NULL */
    Notices *notices;
} ExclusionRules;

/* Also fills the file's `excluded` and `excluded_ranges`, and trims its tests to match. */
void exclusion_apply(const ExclusionRules *rules, const LineMarks *marks, FileCoverage *file);

#endif
