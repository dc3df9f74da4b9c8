/* Gaps: pieces of code that never ran, each for one reason. */
#ifndef COVLAP_MODEL_GAP_H
#define COVLAP_MODEL_GAP_H

#include "base/arena.h"
#include "model/coverage.h"

typedef enum {
    GAP_FUNCTION, /* never called */
    GAP_BRANCH,   /* behind an arm that was never taken */
    GAP_CALL,     /* after a call that never returned */
    GAP_CATCH,    /* an exception handler */
    GAP_ARM,      /* an untaken arm that hides no line */
    GAP_UNWIND,   /* the compiler's clean-up after an exception */
} GapKind;
enum { GAP_KIND_COUNT = GAP_UNWIND + 1, GAP_ID_DIGITS = 12 };

/* The branch or call that decides whether a gap runs. */
typedef struct {
    const FileCoverage *file; /* NULL: there is none. After inlining it need not be the gap's */
    uint64_t hits;            /* how often it was evaluated */
    uint32_t line;
} Guard;

/* It points into the coverage, and into its list. */
typedef struct {
    char id[GAP_ID_DIGITS + 1]; /* unique, and survives edits elsewhere in the file */
    GapKind kind;
    const FileCoverage *file;
    const uint32_t *lines; /* its uncovered lines, in order; no other gap has any of them */
    uint32_t line_count;
    uint32_t line, last_line; /* of `lines`; without any, the guard's or the function's line */
    const FileCoverage *function_file; /* after inlining it need not be `file` */
    const FunctionCount *function;     /* one instance; NULL if unknown */
    Guard guard;
    Str guard_text;      /* the guard's source, joined into one line; empty if not found */
    bool inferred;       /* from line and branch records, without a flow graph */
    bool shared;         /* arms on several lines lead here; the guard is the most evaluated */
    bool one_instance;   /* other instances did go that way, but they lack these lines */
    double self_percent; /* the function's share of the samples; NaN if unknown */
} Gap;

/* A zeroed list is empty. */
typedef struct {
    VECTOR(Gap) gaps;      /* the most important first */
    size_t accepted_count; /* how many more were hidden as accepted */
    VECTOR(Arena) arenas;
} GapList;

/* "function", "branch", ... */
const char *gap_kind_name(GapKind kind);
/* Whether the gap is listed only on request: an arm, clean-up, or a function with no line. */
bool gap_is_minor(const Gap *gap);
void gap_list_free(GapList *list);

#endif
