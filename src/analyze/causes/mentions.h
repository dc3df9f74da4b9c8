/* What causes need of a file's text, taken while its tokens are at hand. */
#ifndef COVLAP_ANALYZE_CAUSES_MENTIONS_H
#define COVLAP_ANALYZE_CAUSES_MENTIONS_H

#include "analyze/causes/links.h"
#include "analyze/gaps/find.h"

/* Gives each gap its node, outlines the file, and says in which gap each of its mentions lies. */
void project_read_file(Project *project, const FileGaps *file);

#endif
