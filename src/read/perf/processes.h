/* What the threads of a recording were called, and what was mapped where, at each moment. Records
 * are not in the order of time, so all of these are taken in before any sample is looked at. */
#ifndef COVLAP_READ_PERF_PROCESSES_H
#define COVLAP_READ_PERF_PROCESSES_H

#include "read/perf/mappings.h"

/* The times from `from` to just before `until`. */
typedef struct {
    uint64_t from, until;
} TimeSpan;

#define ALL_TIME ((TimeSpan){0, UINT64_MAX})

static inline bool time_span_holds(TimeSpan span, uint64_t time) {
    return time >= span.from && time < span.until;
}

/* An address space: that of a process, from its fork on. */
typedef uint32_t Space;
enum { KERNEL_SPACE = 0 };
#define NO_SPACE UINT32_MAX

typedef struct Processes Processes;

/* The recording is borrowed. */
Processes *processes_new(Recording *recording);
void processes_free(Processes *processes);

/* Takes note of any record. `position` counts the records, and its result is a RecordVisitor's. */
const char *processes_add_record(Processes *processes, const Record *record, uint64_t position);
/* Call it once, after the last record. False if records have no times, so that their positions
 * stand for those. */
bool processes_finish(Processes *processes);

const RecordedModule *processes_modules(const Processes *processes, size_t *count);

/* Each narrows `valid` to the times at which its answer is the same. */
const Name *processes_thread_name(const Processes *processes, int32_t tid, uint64_t time,
                                  TimeSpan *valid);
Space processes_space(const Processes *processes, int32_t pid, uint64_t time, TimeSpan *valid);
/* NULL if nothing is mapped there. */
const Mapping *processes_mapping(const Processes *processes, Space space, uint64_t address,
                                 uint64_t time, TimeSpan *valid);

#endif
