/* How alike two runs are. The measures are those of `llvm-profdata overlap`; docs/overlap.md gives
 * the formulas. Every ratio here is a fraction of 1. */
#ifndef COVLAP_ANALYZE_OVERLAP_OVERLAP_H
#define COVLAP_ANALYZE_OVERLAP_OVERLAP_H

#include "analyze/pairing.h"
#include "base/error.h"
#include "model/instr_profile.h"
#include "model/profile_join.h"

typedef enum { BASE_RUN, TEST_RUN } RunSide;
enum { RUN_SIDES = 2 };

/* The first that two datasets allow is the one used. */
typedef enum {
    OVERLAP_SITES,        /* two LLVM sample profiles */
    OVERLAP_INSTRUMENTED, /* two LLVM instrumented profiles */
    OVERLAP_STACKS,       /* any other two sampled profiles */
    OVERLAP_COVERAGE,
    OVERLAP_TESTED, /* coverage and a sampled profile, in either order */
    OVERLAP_IMPOSSIBLE,
} OverlapMethod;

typedef enum {
    PRESENCE_SHARED,
    PRESENCE_BASE_ONLY,
    PRESENCE_TEST_ONLY,
    PRESENCE_MISMATCH, /* instrumented: the name is in both, but with other code */
} Presence;

typedef struct {
    const Name *path; /* resolved; NULL if the file is not found */
    Str name;         /* to show; empty if unknown */
    uint32_t line;
} Origin;

typedef struct {
    const Name *symbol, *scope; /* as in a SiteRecord */
    uint64_t sum[RUN_SIDES];
    uint64_t unique[RUN_SIDES]; /* the part of the sum in blocks that the other run lacks */
    uint64_t common, either;    /* the sums of each block's lesser and greater count */
    uint64_t test_max;
    double similarity;
    const Origin *origin; /* may be NULL */
    Presence presence;
} OverlapFunction;

/* How many things both runs have, and how many only one has. */
typedef struct {
    uint64_t shared, only[RUN_SIDES];
} SetOverlap;

/* An instrumented profile's edge counters, or one kind of value. */
enum { CHANNEL_EDGES, CHANNEL_FIRST_VALUE, CHANNELS = CHANNEL_FIRST_VALUE + INSTR_VALUE_KINDS };

typedef struct {
    double sum[RUN_SIDES];
    double overlap;
    double mismatched, test_only; /* shares of the test's sum */
} Channel;

typedef struct {
    const InstrFunction *function; /* of the test profile */
    Channel channels[CHANNELS];    /* on the function's own sums */
    bool scored;                   /* it has counts, and a counterpart in the base */
} InstrDetail;

typedef struct {
    const FileCoverage *file;
    const Name *symbol; /* NULL for a line */
    uint32_t line;
    uint64_t weight;
} Untested;

/* Where a profile's weight falls among coverage's functions, or among its lines. */
typedef struct {
    uint64_t run, unrun;
    VECTOR(Untested) heaviest; /* all that makes up `unrun`, heaviest first */
} TestedWeight;

typedef struct {
    const Name *symbol, *scope;
    Origin origin;
} KnownOrigin;

/* It borrows both datasets. Release it with overlap_free. */
typedef struct {
    OverlapMethod method;
    const char *names[RUN_SIDES];
    uint64_t total[RUN_SIDES]; /* under OVERLAP_TESTED, the profile's is the test's */
    double similarity;         /* meaningless if a total is 0 */
    SetOverlap function_set;
    /* Ordered by symbol and scope; instrumented: the test's in its order, then the base's own. */
    VECTOR(OverlapFunction) functions;

    /* Sites, stacks and coverage */
    uint64_t common, either, unique[RUN_SIDES];
    SetOverlap hot_functions, hot_blocks;
    bool has_lines;    /* false: each function is one block */
    bool has_contexts; /* a scope is a calling context */
    NamePairing pairing;
    bool other_units; /* the runs count different things, so only shares can be compared */

    /* Instrumented */
    Channel channels[CHANNELS];
    uint64_t mismatches;
    VECTOR(InstrDetail) details; /* one for each of the test's functions */

    /* Tested */
    TestedWeight in_functions, in_lines;

    VECTOR(KnownOrigin) origins;
} Overlap;

typedef struct {
    const char *name;
    const Dataset *dataset;
    const ProfileEvent *event; /* of its profile; NULL without one */
} OverlapInput;

OverlapMethod overlap_method(const Dataset *base, const Dataset *test);
/* For any method but OVERLAP_TESTED; the error says why the inputs cannot be compared. Under
 * OVERLAP_STACKS both need an event. `context_counts` is llvm-profdata's --cs. */
bool overlap_measure(Overlap *overlap, OverlapInput base, OverlapInput test, bool context_counts,
                     NamePool *names, Error *error);
/* `join` is the profile, joined to the coverage. */
void overlap_measure_tested(Overlap *overlap, const char *coverage_name, const char *profile_name,
                            const ProfileJoin *join);
/* Gives functions the places that the join of either run has for them. */
void overlap_locate(Overlap *overlap, const ProfileJoin *join);
bool overlap_has_similarity(const Overlap *overlap);
void overlap_free(Overlap *overlap);

static inline double fraction_of(uint64_t part, uint64_t whole) {
    return whole == 0 ? 0.0 : (double)part / (double)whole;
}

static inline uint64_t set_overlap_size(SetOverlap set) {
    return set.shared + set.only[BASE_RUN] + set.only[TEST_RUN];
}

static inline bool channel_has_counts(const Channel *channel) {
    return channel->sum[BASE_RUN] >= 1 || channel->sum[TEST_RUN] >= 1;
}

/* llvm-profdata's --function, --value-cutoff and --similarity-cutoff. */
typedef struct {
    const char *function;       /* may be NULL */
    uint64_t value_cutoff;      /* UINT64_MAX by default */
    uint64_t similarity_cutoff; /* in millionths */
} OverlapSelection;

/* With a function's context if it has one, and not demangled. */
const Name *overlap_function_name(const Overlap *overlap, const OverlapFunction *function);
bool overlap_selects(const Overlap *overlap, const OverlapSelection *selection, size_t index);

#endif
