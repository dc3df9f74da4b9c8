/* Everything that a list of inputs held, merged by kind. */
#ifndef COVLAP_MODEL_DATASET_H
#define COVLAP_MODEL_DATASET_H

#include "base/error.h"
#include "model/coverage.h"
#include "model/source.h"

typedef struct Profile Profile;           /* sampled stacks: model/profile.h */
typedef struct SiteProfile SiteProfile;   /* LLVM sample profiles: model/site_profile.h */
typedef struct InstrProfile InstrProfile; /* LLVM instrumented profiles: model/instr_profile.h */
typedef struct Counters Counters;         /* periodic counters: model/counters.h */

typedef enum {
    INPUT_READ,
    INPUT_UNRUN,       /* compiler notes with no counters, counted as zeros */
    INPUT_LEFT_OUT,    /* by an option, or passed over in a folder */
    INPUT_STALE,       /* its counters are from another build, and were not used */
    INPUT_SKIPPED_BAD, /* malformed, under --keep-going */
} InputOutcome;

typedef struct {
    const Name *path;
    const char *format; /* the registry's name for it; NULL if unknown */
    InputOutcome outcome;
    const Name *detail; /* such as "GCC 12.2", or why it was not read; may be NULL */
} InputNote;

/* A source file that the inputs mention and the coverage does not hold. */
typedef struct {
    const Name *path;
    const char *reason; /* "system header", "--exclude", ... */
} OmittedFile;

/* It owns all but the names, which belong to the run's pool, and the sources. */
typedef struct {
    Coverage coverage; /* no files if no input had coverage */
    /* With several runs: the same files, in which what any one run missed is 0. It borrows all but
     * its records' arrays from `coverage`. Else NULL. */
    Coverage *steady;
    Profile *profile; /* each of these four is NULL if no input had that kind */
    SiteProfile *sites;
    InstrProfile *instrumented;
    Counters *counters;
    VECTOR(InputNote) inputs;    /* ordered by path */
    VECTOR(OmittedFile) omitted; /* ordered by path */
    SourceProvider sources;
} Dataset;

void dataset_free(Dataset *dataset);

/* Each kind merges in any order, freeing `from` even on failure. Finishing then puts it in an order
 * that does not depend on that one. Freeing accepts NULL. */
bool profile_merge(Profile *into, Profile *from, Error *error);
void profile_finish(Profile *profile);
void profile_free(Profile *profile);

bool site_profile_merge(SiteProfile *into, SiteProfile *from, Error *error);
void site_profile_finish(SiteProfile *sites);
void site_profile_free(SiteProfile *sites);

bool instr_profile_merge(InstrProfile *into, InstrProfile *from, Error *error);
void instr_profile_finish(InstrProfile *instrumented);
void instr_profile_free(InstrProfile *instrumented);

bool counters_merge(Counters *into, Counters *from, Error *error);
void counters_finish(Counters *counters);
void counters_free(Counters *counters);

#endif
