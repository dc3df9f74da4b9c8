/* Whether a source file is still the one that its records were made from. Times say nothing, since
 * a fresh checkout makes every file new. */
#ifndef COVLAP_MERGE_SOURCE_FIT_H
#define COVLAP_MERGE_SOURCE_FIT_H

#include "model/coverage.h"
#include "model/source.h"

/* A line at which the records cannot be those of this text; 0 if nothing shows that. */
uint32_t source_misfit(const FileCoverage *file, const SourceText *source);

#endif
