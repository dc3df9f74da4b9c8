/* Tells code that only stops the program from code that does work. */
#ifndef COVLAP_SOURCE_DEFENSIVE_H
#define COVLAP_SOURCE_DEFENSIVE_H

#include "model/gap.h"
#include "source/tokens.h"

/* Whether the gap, which is in that file, only asserts, aborts or is marked unreachable. */
bool gap_is_defensive(const FileTokens *file, const Gap *gap);

#endif
