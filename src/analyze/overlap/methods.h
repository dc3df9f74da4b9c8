/* The parts of overlap_measure. */
#ifndef COVLAP_ANALYZE_OVERLAP_METHODS_H
#define COVLAP_ANALYZE_OVERLAP_METHODS_H

#include "analyze/overlap/overlap.h"
#include "model/site_profile.h"

void overlap_of_sites(Overlap *overlap, const SiteProfile *base, const SiteProfile *test);
void overlap_of_instrumented(Overlap *overlap, const InstrProfile *base, const InstrProfile *test,
                             bool context_counts);

/* Both put their inputs in the form of sample profiles, and measure those. */
void overlap_of_coverage(Overlap *overlap, const Coverage *base, const Coverage *test,
                         NamePool *names);
void overlap_of_stacks(Overlap *overlap, OverlapInput base, OverlapInput test, NamePool *names);

#endif
