/* The text that `perf script` prints. */
#ifndef COVLAP_READ_PERF_SCRIPT_H
#define COVLAP_READ_PERF_SCRIPT_H

#include "model/profile.h"
#include "read/reader.h"

/* Reads `text`, the reading's own input or else a pipe from perf, into the profile. */
bool perf_script_parse(const Reading *reading, Input *text, Profile *profile, Error *error);

#endif
