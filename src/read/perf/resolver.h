/* Looks up sampled addresses on other threads while the samples are still being read. Each module
 * is one task at a time, since libdw is not for threads to share. */
#ifndef COVLAP_READ_PERF_RESOLVER_H
#define COVLAP_READ_PERF_RESOLVER_H

#include "read/perf/program.h"

typedef struct Resolver Resolver;

/* Both are borrowed. All the functions are for the thread that reads. */
Resolver *resolver_new(const Reading *reading, const ProgramHints *hints);
void resolver_free(Resolver *resolver);

/* Modules are numbered in the order in which they are added. */
void resolver_add_module(Resolver *resolver, RecordedModule module);
/* Returns the address's number in its module. `has_line` says that the input gave the frame a line,
 * to fall back on. */
uint32_t resolver_ask(Resolver *resolver, uint32_t module, SampledAddress address, bool has_line);
/* Waits for every answer, and tells the profile which modules are left without lines. */
void resolver_finish(Resolver *resolver, Profile *profile);
ResolvedAddress resolver_answer(const Resolver *resolver, uint32_t module, uint32_t address);

#endif
