/* The reasons that flow graphs give for uncovered lines. Several graphs can hold one line, as the
 * instances of a template do, so each only claims its lines, and the strongest claim wins. */
#ifndef COVLAP_ANALYZE_GAPS_REASON_H
#define COVLAP_ANALYZE_GAPS_REASON_H

#include "analyze/gaps/trace.h"
#include "model/gap.h"
#include "model/graph_shape.h"

/* The branch or call at which control stopped short of a gap, as the records alone show it. */
typedef struct {
    const FileCoverage *file; /* NULL: there is none */
    uint64_t hits;
    uint32_t line;
    const BranchCount *arm;    /* that was not taken, in `file`; may be NULL */
    bool several;              /* other arms lead there too */
    bool shared, one_instance; /* as in Guard */
    bool lies_below;           /* clang put a test from a later line of the condition on this one */
    bool miscounted;           /* as in FlowBlock */
    bool guessed;              /* without a flow graph */
} Stop;

typedef struct Reason {
    GapKind kind; /* GAP_CATCH stands for all that only a throw leads to */
    Stop stop;
    const FileCoverage *function_file;
    const FunctionCount *function;
    const FlowGraph *graph;
    bool kind_in_source; /* it may be a handler or clean-up, and only the source text can tell */
    bool own_hits;       /* stop.hits is for this graph alone, so that instances add up */
    /* Why the last other way into the guard was not taken; NULL if there is no such way. */
    struct Reason *way_in;
    /* Set once the claims are weighed. */
    struct Reason *same_as; /* the same reason in another instance, which stands for both */
    bool hides_lines;
    uint32_t gap_number; /* 1 + the index of the gap that holds the function's own lines; 0: none */
} Reason;

/* The strongest first. */
typedef enum {
    CLAIM_GUARDED,   /* a function's own line, behind a branch or a call */
    CLAIM_UNCALLED,  /* an own line of a function of which nothing ran */
    CLAIM_INLINED,   /* another function's line, behind a branch or a call */
    CLAIM_THROWN,    /* reached only through a throw */
    CLAIM_INSTANCE,  /* an own line of an uncalled function that ran in some other form */
    CLAIM_LEFT_OVER, /* another function's line in an uncalled one */
} ClaimStrength;

typedef struct {
    const FileCoverage *file;
    const LineCount *line; /* the first of `count` records in a row */
    Reason *reason;
    ClaimStrength strength;
    uint32_t count;
} Claim;

/* An untaken arm that leads to a reason's code. */
typedef struct {
    const FileCoverage *file;
    const BranchCount *record;
    Reason *reason;
} ReasonArm;

typedef struct {
    VECTOR(Claim) claims;
    VECTOR(ReasonArm) arms;
} Claims;

/* One thread's means of finding reasons. Set the coverage, and leave the rest zero. */
typedef struct {
    const Coverage *coverage;
    Arena arena; /* for the reasons */
    Trace trace;
    VECTOR(Reason *) block_reasons;
    BlockOrder order;
    Map arms_per_line;
} ReasonFinder;

/* Adds the claims of all the file's functions. They may be on lines of other files. */
void reasons_find(ReasonFinder *finder, const FileCoverage *file, Claims *claims);
/* Against the strongest claim so far on each of its lines, which may be NULL. */
void claim_weigh(const Claim *claim, const Claim **winners);
void reason_finder_free(ReasonFinder *finder);

#endif
