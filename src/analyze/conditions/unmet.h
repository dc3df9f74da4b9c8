/* Says which condition a test must meet to reach a gap. Where it cannot tell, it says nothing. */
#ifndef COVLAP_ANALYZE_CONDITIONS_UNMET_H
#define COVLAP_ANALYZE_CONDITIONS_UNMET_H

#include "analyze/conditions/outcomes.h"
#include "model/gap.h"

/* A zeroed one is ready for unmet_start, which can be called again and again. */
typedef struct {
    const FileTokens *file;
    const Records *records;
    Arena *arena; /* for the text */
    Choices choices;
    Outcomes outcomes;
    Buffer scratch;
} UnmetFinder;

void unmet_start(UnmetFinder *finder, const FileTokens *file, const Records *records, Arena *arena);
/* For a gap of that file: sets its condition. An inferred one may get a better guard. */
void unmet_of_gap(UnmetFinder *finder, Gap *gap);
/* For an untaken arm of a test that was made. */
Condition unmet_of_arm(UnmetFinder *finder, const BranchCount *arm);
void unmet_free(UnmetFinder *finder);

#endif
