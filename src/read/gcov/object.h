/* One object's lines, gathered function by function and then handed over as fragments.
 *
 * gcov prints a line as rows. Functions that start on one line form a group, such as the instances
 * of a template, and each has a row of its own for the lines in its range. All other functions
 * share one row. Branches are numbered within a row, and a line's rows add up. Groups are known
 * only at the end of the notes, so each function's part in each line is kept until then. */
#ifndef COVLAP_READ_GCOV_OBJECT_H
#define COVLAP_READ_GCOV_OBJECT_H

#include "read/gcov/counter_file.h"
#include "read/gcov/line_count.h"
#include "read/gcov/sources.h"

enum { NO_INDEX = UINT32_MAX >> 1, LINES_PER_PAGE = 64 };

typedef struct {
    uint64_t taken;
    uint32_t flags; /* of a BranchCount */
    uint32_t target_line;
    uint32_t arc; /* the graph's arc that is to name this arm, or NO_INDEX */
} Arm;

/* One function's part in one line. */
typedef struct {
    uint64_t
        count; /* from line_count if it owns blocks; else the sum of the blocks that mention it */
    uint32_t function;
    uint32_t next; /* the line's next part, or NO_INDEX */
    uint32_t first_arm, arm_count;
    uint32_t first_decision, decision_count;
    bool owns_blocks;
    bool unexecuted; /* some block that mentions it never ran, and is not exceptional */
} LinePart;

/* The first and last part of some consecutive lines. Pages keep a line number from sizing anything.
 */
typedef struct {
    uint32_t source, first_line;
    struct {
        uint32_t first, last; /* NO_INDEX: the line has no code */
    } parts[LINES_PER_PAGE];
} LinePage;

typedef struct {
    FunctionCount count; /* its symbol is NULL if only its lines, or nothing, are wanted */
    uint32_t source;
    uint32_t
        original;  /* the first function with the same notes, whose graph it shares; or itself */
    uint32_t rows; /* for how many instances its parts stand, since they have its counters too */
    bool grouped;
    bool ran; /* if not, it gets its share of a graph only once that is folded */
} ObjectFunction;

/* Hashes by which a template's instances find each other; 0 if the function can be none. */
typedef struct {
    uint64_t notes, with_counters;
} InstanceKey;

/* That a block belongs to a line of the function at hand. */
typedef struct {
    uint32_t block;
    uint32_t next; /* the line's next claim, or NO_INDEX */
    bool has_arms; /* the block's branches are listed on this line */
} Claim;

typedef struct {
    uint32_t source, line;
    uint32_t first_claim, last_claim;
} OpenPart;

/* Start one as (Object){.reading = ..., .sources = ...}. */
typedef struct {
    const Reading *reading;
    const ObjectSources *sources;
    const Name *test; /* these two are for its fragments */
    Share share;
    VECTOR(ObjectFunction) functions;
    Map function_by_start, function_by_notes, function_by_counters;
    VECTOR(LinePage) pages;
    Map page_by_place;
    size_t latest_page;
    VECTOR(LinePart) parts;
    VECTOR(Arm) arms;
    VECTOR(Decision) decisions;
    /* For the function at hand, whose parts are the last `open.count` of `parts`. */
    VECTOR(OpenPart) open;
    VECTOR(Claim) claims;
    VECTOR(uint32_t) last_claim_of_block, owned;
    VECTOR(uint32_t) decision_of_block; /* its index plus 1; 0: none */
    LineCounter counter;
} Object;

/* The function is solved. With `counted` false it only takes its place in its group. */
void object_add_function(Object *object, const NotedFunction *function, bool counted,
                         InstanceKey key);
/* Before the function is solved. `counters` may be NULL. */
InstanceKey instance_key(const NotedFunction *function, const FunctionCounters *counters);
/* Adds a function without solving it, if one with the same notes and counters came before. */
bool object_repeat_function(Object *object, const NotedFunction *function, InstanceKey key);

/* Gives the sink a fragment for each source file. Returns how many counts were negative. */
size_t object_deliver(Object *object, bool forget_counts);

void object_free(Object *object);

#endif
