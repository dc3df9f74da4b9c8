/* "Did you mean ...?" */
#ifndef COVLAP_BASE_SUGGEST_H
#define COVLAP_BASE_SUGGEST_H

#include "base/str.h"

/* The candidate that takes the fewest edits to reach, or NULL if none is close. */
const char *suggest_nearest(Str word, const char *const *candidates, size_t count);

#endif
