/* Gaps, pieces of code that never ran for one reason each. */
#ifndef COVLAP_MODEL_GAP_H
#define COVLAP_MODEL_GAP_H

#include "base/arena.h"
#include "model/coverage.h"
#include "model/source.h"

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

/* What a test must bring about. Without text it is unknown. */
typedef struct {
    Str text;  /* as written, on one line */
    Str needs; /* "true", "false", "case RED" or "default" */
    uint64_t evaluations;
    LineRange lines;    /* of the statement's head */
    uint32_t side_line; /* of the `else` or label where the untaken side starts; 0: none */
    uint32_t end_token; /* just past the text */
    bool by_pattern;    /* `needs` is a pattern, as in Rust */
    bool over_range;    /* `for (x : xs)` */
} Condition;

/* It points into the coverage, and into its list. */
typedef struct {
    char id[GAP_ID_DIGITS + 1];     /* unique, and survives edits elsewhere in the file */
    char run_id[GAP_ID_DIGITS + 1]; /* if regions split it from a run of lines: that run's id */
    GapKind kind;
    const FileCoverage *file;
    const uint32_t *lines; /* its uncovered lines, in order; no other gap has any of them */
    uint32_t line_count;
    uint32_t line, last_line; /* of `lines`; without any, the guard's or the function's line */
    const FileCoverage *function_file; /* after inlining it need not be `file` */
    const FunctionCount *function;     /* one instance; NULL if unknown */
    Guard guard;
    Str guard_text; /* the guard's source, joined into one line; empty if not found */
    Condition condition;
    bool inferred;        /* from line and branch records, without a flow graph */
    bool shared;          /* arms on several lines lead here; the guard is the most evaluated */
    bool one_instance;    /* other instances did go that way, but they lack these lines */
    bool only_inlined;    /* the function ran, but never as a copy of its own */
    bool unsteady;        /* some runs did hit lines of it */
    bool in_macro;        /* LLVM counts the lines of a macro's definition */
    struct GapNode *node; /* what later stages know of it: see model/cause.h */
} Gap;

typedef VECTOR(Gap) Gaps;
typedef VECTOR(Arena) Arenas;

/* "function", "branch", ... */
const char *gap_kind_name(GapKind kind);
/* Whether the gap is listed only on request: an arm, clean-up, or a function with no line. */
bool gap_is_minor(const Gap *gap);

/* Where to send a reader: the guard, or else the start of the function or the gap. */
typedef struct {
    const FileCoverage *file;
    uint32_t line;
} GapPlace;

GapPlace gap_place(const Gap *gap);

#endif
