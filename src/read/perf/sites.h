/* The distinct frames of a recording. While samples are read, the call tree is built of their
 * numbers. sites_complete then puts in the place of each its function, the calls that were inlined
 * there, and their lines. So each address is looked up once. */
#ifndef COVLAP_READ_PERF_SITES_H
#define COVLAP_READ_PERF_SITES_H

#include "read/perf/program.h"

typedef struct {
    ProfileFunction function; /* as far as the input tells */
    SourcePosition position;  /* likewise */
    uint32_t module;          /* in which to look the address up, or PROFILE_NONE */
    SampledAddress address;
    /* Other sites, or PROFILE_NONE: */
    uint32_t host;        /* for a printed inlined call, its real frame */
    uint32_t interrupted; /* where the call chain starts, if not here */
} Site;

static inline Site site_of(ProfileFunction function) {
    return (Site){.function = function,
                  .module = PROFILE_NONE,
                  .host = PROFILE_NONE,
                  .interrupted = PROFILE_NONE};
}

typedef struct Sites Sites;

/* Both are borrowed. */
Sites *sites_new(const Reading *reading, const ProgramHints *hints);
void sites_free(Sites *sites);

/* Modules are numbered in the order in which they are added. */
void sites_add_module(Sites *sites, RecordedModule module);
/* Finds the site's number, or gives it one. */
uint32_t sites_find(Sites *sites, const Site *site);
/* Call it once, after the last sample. `has_chains` says that callers were recorded. */
void sites_complete(Sites *sites, Profile *profile, bool has_chains);

/* Finds or adds the event that perf calls so. Clocks count nanoseconds, if periods are known. */
ProfileEvent *perf_event(Profile *profile, NamePool *names, Str name, bool has_periods);

#endif
