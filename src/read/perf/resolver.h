/* Looks up sampled addresses on other threads while the samples are still being read, so that
 * debug information is read in the time that perf takes anyway. Each module is one task at a time,
 * since libdw is not for threads to share. */
#ifndef COVLAP_READ_PERF_RESOLVER_H
#define COVLAP_READ_PERF_RESOLVER_H

#include "read/perf/program.h"

typedef struct Resolver Resolver;

typedef struct {
    uint32_t module, address;
} Ticket;

/* Both are borrowed. All the functions are for the thread that reads. */
Resolver *resolver_new(const Reading *reading, const ProgramHints *hints);
void resolver_free(Resolver *resolver);

/* `has_line` says that the input gave the frame a line, to fall back on. */
Ticket resolver_ask(Resolver *resolver, const Name *module, SampledAddress address, bool has_line);
/* Waits for every answer, and tells the profile which modules are left without lines. */
void resolver_finish(Resolver *resolver, Profile *profile);
/* After that: as program_frames. */
const DebugFrame *resolver_answer(const Resolver *resolver, Ticket ticket, size_t *count);

#endif
