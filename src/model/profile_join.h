/* One event of a profile, matched to coverage and placed in the source: whatever shows where a
 * sample lies takes that from here. It borrows both and changes neither. A zeroed one
 * means "no profile", and every function here accepts that. Threads may share it. */
#ifndef COVLAP_MODEL_PROFILE_JOIN_H
#define COVLAP_MODEL_PROFILE_JOIN_H

#include "model/profile.h"

/* A coverage function whose name or lines are on a sampled stack. Weights are in the event's unit.
 */
typedef struct {
    const FileCoverage *file;
    const FunctionCount *function;
    uint64_t self; /* as perf gives it: inlined code counts for the function it is in */
    /* Samples whose innermost matched frame it is, inlined or not: so with the libraries and the
     * kernel below it. Source lines show inlining too. */
    uint64_t own;
    uint64_t inclusive; /* samples with the function anywhere on the stack */
} FunctionShare;

typedef struct {
    const Name *path; /* resolved; NULL if the place is unknown */
    uint32_t line;
} Place;

typedef struct {
    /* Of the samples that ran this line, or code that was inlined there from no known file. */
    uint64_t weight;
    uint32_t line;
} LineHeat;

typedef struct {
    const Name *path;
    const FileCoverage *file; /* NULL only if the join has no coverage */
    VECTOR(LineHeat) lines;   /* ordered by line */
    uint64_t hottest;         /* the largest weight among them */
} FileHeat;

typedef enum {
    MATCH_EXACT,
    MATCH_CLONE,      /* without a file prefix, a version, or a suffix such as .isra.0 */
    MATCH_VARIANT,    /* another variant of the constructor or destructor */
    MATCH_DEMANGLED,  /* by name, without parameters */
    MATCH_RUST_PATH,  /* without hashes and type arguments */
    MATCH_DEFINITION, /* the only function that starts where debug information puts this one */
    MATCH_NEIGHBOURS, /* one of several namesakes, in the file of its callers and callees */
    UNMATCHED_AMBIGUOUS,
    UNMATCHED_KERNEL,
    UNMATCHED_NO_SYMBOL,
    UNMATCHED_OTHER_MODULE, /* nothing in its module matched */
    UNMATCHED_NOT_COVERED,
} MatchKind;

typedef struct {
    MatchKind kind;
    uint32_t share;      /* index into ProfileJoin.shares; PROFILE_NONE if unmatched */
    uint32_t candidates; /* how many coverage functions fit */
    /* Its own definition, never code that was inlined into it. If the file is not found, there may
     * still be a line, and the file as the profile spells it. */
    Place place;
    const Name *spelled_file;
    /* Since it was recorded, its source has changed, so that its samples have no lines; or it has
     * only moved, and their lines with it. */
    bool edited, moved;
} FunctionMatch;

typedef struct {
    uint32_t function; /* index into Profile.functions */
    uint64_t self;
} UnmatchedFunction;

typedef struct {
    const Profile *profile; /* NULL if the inputs held none */
    const ProfileEvent *event;
    /* Without it nothing is matched, `unmatched` is empty, and any file that is found has heat. */
    bool has_coverage;
    uint64_t total;                /* the event's weight */
    uint64_t matched;              /* the part of it that is the self weight of matched functions */
    VECTOR(FunctionMatch) matches; /* one for each of Profile.functions */
    VECTOR(Place) places;          /* one for each of Profile.frames */
    VECTOR(FunctionShare) shares;  /* ordered by path, line and symbol */
    VECTOR(UnmatchedFunction) unmatched; /* those with self weight, heaviest first */
    VECTOR(FileHeat) heat;               /* ordered by path; empty if the input has no lines */
    uint64_t hottest_line;               /* the largest weight of any line */
    Map share_by_function;
} ProfileJoin;

/* Takes a pointer into the joined Coverage, and gives NULL where there are no samples. */
const FunctionShare *profile_join_share(const ProfileJoin *join, const FunctionCount *function);

/* For people: "in the kernel", "exact name", ... */
const char *match_kind_text(MatchKind kind);
void profile_join_free(ProfileJoin *join);

#endif
