/* Where a reader puts what it finds. Each reading has a sink of its own. Several threads may add
 * coverage to it; the rest is for one. */
#ifndef COVLAP_MODEL_SINK_H
#define COVLAP_MODEL_SINK_H

#include "base/error.h"
#include "model/dataset.h"

/* A reader that adds up many tests itself gives their sum as SHARE_TOTAL. If the sink keeps tests
 * apart, it then gives each test's part of that sum as SHARE_TEST. */
typedef enum { SHARE_BOTH, SHARE_TOTAL, SHARE_TEST } Share;

/* Some coverage of one source file. Any number of fragments may name the same file. */
typedef struct {
    const Name *path;    /* as the input gives it, joined to the input's own base folder if any */
    const Name *test;    /* NULL if the input names none */
    const Name *version; /* of the source, opaque; may be NULL */
    bool compiled;       /* straight from a compiler, so its records are not cross-checked */
    bool in_tree;        /* from the notes and counters of a build tree */
    bool stale;          /* its counters were from another build, so its counts are 0 */
    uint64_t built;      /* when the compiler wrote its notes or its program; 0: unknown */
    Share share;
    Records records;
} Fragment;

static inline uint64_t earliest_known(uint64_t a, uint64_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

typedef struct Sink Sink;
struct Sink {
    /* Takes the records and leaves the fragment's arrays empty, ready for reuse. */
    void (*add_coverage)(Sink *sink, Fragment *fragment);
    /* Says that a source file was left out. `reason` is a static string. */
    void (*omit_source)(Sink *sink, const Name *path, const char *reason);
    /* These take ownership, even when they fail because the data cannot be merged with the rest. */
    bool (*add_profile)(Sink *sink, Profile *profile, Error *error);
    bool (*add_sites)(Sink *sink, SiteProfile *sites, Error *error);
    bool (*add_instrumented)(Sink *sink, InstrProfile *instrumented, Error *error);
    bool (*add_counters)(Sink *sink, Counters *counters, Error *error);
    /* Once for each test that covlap ran, in order of name. */
    void (*add_test)(Sink *sink, const StoredTest *test);
    TestDetail tests; /* how much it keeps of each test */
};

#endif
