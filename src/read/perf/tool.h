/* For the recordings that only perf can decode: it runs `perf script` and reads the text. */
#ifndef COVLAP_READ_PERF_TOOL_H
#define COVLAP_READ_PERF_TOOL_H

#include "read/perf/copies.h"

/* `reason` is what the recording holds that needs perf. */
bool perf_tool_read(const Reading *reading, const ProgramHints *hints, const char *reason,
                    Profile *profile, Error *error);

#endif
