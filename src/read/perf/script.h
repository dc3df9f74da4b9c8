/* The text that `perf script` prints. */
#ifndef COVLAP_READ_PERF_SCRIPT_H
#define COVLAP_READ_PERF_SCRIPT_H

#include "read/perf/copies.h"

/* What perf.data tells beyond its text. It is zeroed for an input that is text. */
typedef struct {
    ProgramHints programs;
    /* A command that prints a line for each of the same samples: its thread id and its own frame.
     */
    const char *const *own_frames;
} PerfExtras;

/* Reads `text`, the reading's own input or else a pipe from perf, into the profile. */
bool perf_script_parse(const Reading *reading, Input *text, const PerfExtras *extras,
                       Profile *profile, Error *error);

#endif
