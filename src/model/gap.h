/* Gaps, pieces of code that never ran for one reason each, and the causes that they form. */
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

/* How source text names a function, the surest first. */
typedef enum {
    NAMING_CALL,
    NAMING_PASSED,  /* as a value */
    NAMING_PERHAPS, /* a namesake may be meant */
    NAMING_VIRTUAL,
    NAMING_TABLE,
} Naming;

typedef struct Gap Gap;
typedef struct Cause Cause;

typedef struct {
    const Name *path;
    Str name;                 /* of the file, to show */
    const FileCoverage *file; /* NULL for a header without coverage */
    const Gap *gap;           /* that keeps it from being reached; may be NULL */
    uint64_t hits;            /* of the line */
    uint32_t line;
    Naming naming;
} Caller;

/* It points into the coverage, and into its list. */
struct Gap {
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
    bool inferred;     /* from line and branch records, without a flow graph */
    bool shared;       /* arms on several lines lead here; the guard is the most evaluated */
    bool one_instance; /* other instances did go that way, but they lack these lines */
    bool only_inlined; /* the function ran, but never as a copy of its own */
    bool defensive;    /* it only asserts, aborts or is marked unreachable */
    bool unnamed;      /* a call would have to name its function, and nothing does */
    bool destructor;
    bool unsteady;   /* some runs did hit lines of it */
    bool in_macro;   /* LLVM counts the lines of a macro's definition */
    bool whole_file; /* it heads the cause that stands for its file */
    bool listed;
    double self_percent; /* the function's share of the samples; NaN if unknown */

    const Caller *callers; /* of its function: the most telling first */
    uint32_t caller_count;
    const Caller *caller; /* that ties it to its parent, or names a head; may be NULL */
    const Gap *head;      /* of its cause; perhaps itself */
    uint32_t depth;       /* below the head */
    uint32_t tree_order;  /* each gap comes just before those that it leads to */
    const Cause *cause;   /* NULL if no gap of the cause is listed */

    const struct AcceptedGap *accepted_by; /* NULL unless it is accepted */
};

typedef VECTOR(Gap *) GapPointers;

/* One thing for a reviewer to do: a gap, and the uncalled functions that it leads to. */
struct Cause {
    const Gap *head; /* it need not be listed itself */
    Gap **gaps;      /* the listed ones, in tree order; at least one */
    size_t gap_count;
    uint64_t lines, functions;
    double sampled_percent;   /* of samples that passed through its code; NaN without a profile */
    double function_percent;  /* of the guard's function, where samples have no lines; else 0 */
    Str heaviest_stack;       /* of those: a line for each function, the outermost first */
    const Name *nearest_test; /* may be NULL */
    const Name *author;       /* of the latest change to its lines; NULL unless that is known */
    Str changed, age;         /* "2024-02-29" and "3 days ago" */
    bool is_new;              /* within a month */
};

/* A zeroed list is empty. */
typedef struct {
    VECTOR(Gap) found;    /* every one, minor ones too, in order of file; they never move */
    GapPointers gaps;     /* those that are listed, the most important first */
    VECTOR(Cause) causes; /* of those, likewise */
    GapPointers by_cause; /* what the causes point into */
    size_t accepted_count;
    size_t arms_left_out, minor_lines_left_out; /* what only a list with minor gaps has */
    VECTOR(Arena) arenas;
} GapList;

/* "function", "branch", ... */
const char *gap_kind_name(GapKind kind);
/* Also "file". */
const char *cause_kind_name(const Cause *cause);
/* Whether the gap is listed only on request: an arm, clean-up, or a function with no line. */
bool gap_is_minor(const Gap *gap);

/* Where to send a reader: the guard, or else the start of the function or the gap. */
typedef struct {
    const FileCoverage *file;
    uint32_t line;
} GapPlace;

GapPlace gap_place(const Gap *gap);

void gap_list_free(GapList *list);

#endif
