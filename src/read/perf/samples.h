/* Turns the samples of perf.data into call trees. */
#ifndef COVLAP_READ_PERF_SAMPLES_H
#define COVLAP_READ_PERF_SAMPLES_H

#include "model/profile.h"
#include "read/perf/processes.h"

/* `timed` is what processes_finish returned. */
bool samples_read(const Recording *recording, const Processes *processes, bool timed,
                  Profile *profile, Error *error);

#endif
