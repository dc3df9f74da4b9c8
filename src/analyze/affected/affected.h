/* Decides whether a stored test must run again, from the snapshots of then and now. When in doubt,
 * it must. docs/affected.md has the rules. */
#ifndef COVLAP_ANALYZE_AFFECTED_AFFECTED_H
#define COVLAP_ANALYZE_AFFECTED_AFFECTED_H

#include "analyze/affected/snapshot.h"

/* Everything is borrowed for as long as the difference lives. */
typedef struct {
    const Snapshot *before, *now;
    bool (*is_ignored)(const void *context, Str path); /* by --ignore-changes */
    bool (*is_library_function)(const char *name);     /* of the C library */
    const void *context;
} DifferenceInputs;

/* It remembers what it has worked out, so use it from one thread. */
typedef struct Difference Difference;

Difference *difference_new(const DifferenceInputs *inputs);
void difference_free(Difference *difference);
/* The measured programs and shared libraries of the earlier snapshot, and then NULL. */
const Entry *const *difference_programs(const Difference *difference);

typedef struct {
    FileId id;
    uint64_t stamp;
} UsedUnit;

typedef struct {
    uint32_t unit; /* an index into the test's */
    uint64_t number, checksum;
    const UnitFunction *now; /* the result: what takes its counts over; NULL if nothing does */
} RanFunction;

typedef struct {
    VECTOR(UsedUnit) units;
    VECTOR(RanFunction) functions;
    VECTOR(Str) words; /* of its command */
    bool is_one_case;  /* so that a new case in its program leaves it as it is */
    bool all_exited;   /* each of its processes was seen to write its counts */
    bool is_direct;    /* for the judge: its command is a measured program, and no script */
} TestTrace;

/* Why the test must run, in words that the difference owns. Otherwise NULL, and each of its
 * functions has its `now`. */
const char *difference_judge(Difference *difference, TestTrace *test);

#endif
