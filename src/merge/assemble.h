/* Turns the sums by spelled path into a dataset's coverage: resolves the paths, joins the spellings
 * of one file, and applies the filters and exclusions. */
#ifndef COVLAP_MERGE_ASSEMBLE_H
#define COVLAP_MERGE_ASSEMBLE_H

#include "base/notice.h"
#include "base/parallel.h"
#include "merge/coverage_sum.h"
#include "merge/filter.h"
#include "merge/source_finder.h"

typedef struct {
    const FilterOptions *filter;
    SourceFinder *finder;
    const Name *root;
    NamePool *names;
    Notices *notices;
    Workers workers;
    bool needs_sources; /* a missing source gets a notice */
} Assembly;

/* Moves the sum's records into the dataset's `coverage`, and fills its `omitted`. */
bool coverage_assemble(const Assembly *assembly, CoverageSum *sum, Dataset *dataset, Error *error);

#endif
