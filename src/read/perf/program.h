/* Gives the sampled addresses of one program or library their functions and source lines. */
#ifndef COVLAP_READ_PERF_PROGRAM_H
#define COVLAP_READ_PERF_PROGRAM_H

#include "read/perf/copies.h"

typedef struct {
    /* From perf.data: the place in the module's file, or for the kernel and compiled-in-time code
     * the address. From text: either, as perf printed it. */
    uint64_t address;
    const Name *symbol; /* as printed; NULL if the frame has none, or no offset from it */
    uint64_t offset;    /* from that symbol */
    bool is_return;     /* so the call lies just before it */
    bool guessed;       /* the frame named no module, and may be in another */
} SampledAddress;

typedef struct {
    const Name *symbol;       /* NULL if none holds it, and for a printed address */
    uint64_t start;           /* of that symbol */
    const DebugFrame *frames; /* outermost first; NULL if there are none */
    size_t frame_count;
} ResolvedAddress;

typedef struct Program Program;

/* The reading and the hints are borrowed. One thread at a time. */
Program *program_new(const Reading *reading, const ProgramHints *hints, RecordedModule module);
void program_free(Program *program);

/* Addresses are numbered in the order in which they are added. */
void program_add(Program *program, const SampledAddress *addresses, size_t count);
/* The rest are for when all are added. */
ResolvedAddress program_resolved(const Program *program, size_t address);
/* Raises its notices, and gives the profile the positions of its code, or else the reason why it
 * has no lines. */
void program_report(const Program *program, bool has_printed_lines, Profile *profile);

#endif
