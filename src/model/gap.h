/* Gaps, pieces of code that never ran for one reason each. */
#ifndef COVLAP_MODEL_GAP_H
#define COVLAP_MODEL_GAP_H

#include "base/arena.h"
#include "model/coverage.h"
#include "model/evidence.h"
#include "model/source.h"

typedef enum {
    GAP_FUNCTION, /* never called */
    GAP_BRANCH,   /* behind an arm that was never taken */
    GAP_CALL,     /* after a call that never returned */
    GAP_CATCH,    /* an exception handler */
    GAP_ARM,      /* an untaken arm that hides no line */
    GAP_UNWIND,   /* the compiler's clean-up after an exception */
    GAP_BRACE,    /* a closing brace that nothing leads to, as after a `break` */
} GapKind;

enum { GAP_KIND_COUNT = GAP_BRACE + 1, GAP_ID_DIGITS = 12 };

/* What is said of a condition's text and of the value that it needs. */
typedef enum {
    CONDITION_TRUTH,   /* it is "true" or "false" */
    CONDITION_LABEL,   /* a switch goes to "case RED" or "default" */
    CONDITION_PATTERN, /* it matches a pattern, as in Rust */
    CONDITION_RANGE,   /* `x : xs` has an element ("true"), or comes to its end */
    CONDITION_MACRO,   /* the text is the use of a macro, and a test inside has the value */
} ConditionForm;

/* What a test must bring about. Without text it is unknown. */
typedef struct {
    Str text; /* the operand as written, on one line */
    Str needs;
    ConditionForm form;
    uint32_t first_token, end_token; /* of the text in the guard's file; equal within a #define */
    LineRange lines;                 /* of the statement's head */
    uint32_t side_line; /* of the `else` or label where the untaken side starts; 0: none */
} Condition;

/* The branch or call that decides whether a gap runs. It is settled once, and all that is said of
 * the gap is read from it. */
typedef struct {
    const FileCoverage *file; /* NULL: there is none. After inlining it need not be the gap's */
    uint32_t line;            /* where its condition starts, or else `code_line` */
    uint32_t code_line;       /* where the compiler put the test, if that is known */
    uint64_t hits;            /* how often it was evaluated; 0 if that is unknown */
    Evidence evaluations;     /* the records that count that, for any one test or run too */
    Str statement;            /* its source, joined into one line; empty if not found */
    Condition condition;
    bool inferred;     /* from line and branch records, without a flow graph or regions */
    bool shared;       /* arms on several lines lead to the gap; this is the most evaluated */
    bool one_instance; /* other instances did go that way, but they lack the gap's lines */
} Guard;

/* It points into the coverage, and into its list. */
typedef struct {
    char id[GAP_ID_DIGITS + 1]; /* unique, and survives edits elsewhere in the file */
    /* The id by the records alone, which is the same with and without conditions and regions.
     * Several gaps may share one, and files of accepted gaps may hold it. */
    char record_id[GAP_ID_DIGITS + 1];
    GapKind kind;
    const FileCoverage *file;
    const uint32_t *lines; /* its uncovered lines, in order; no other gap has any of them */
    uint32_t line_count;
    uint32_t line, last_line; /* of `lines`; without any, the guard's or the function's line */
    const FileCoverage *function_file; /* after inlining it need not be `file` */
    const FunctionCount *function;     /* one instance; NULL if unknown */
    Guard guard;
    uint32_t used_in;     /* of a macro that never ran: 1 + the index of a gap that uses it; or 0 */
    bool only_inlined;    /* the function ran, but never as a copy of its own */
    bool unsteady;        /* some runs did hit lines of it */
    bool in_macro;        /* LLVM counts the lines of a macro's definition */
    struct GapNode *node; /* what later stages know of it: see model/cause.h */
} Gap;

typedef VECTOR(Gap) Gaps;

/* "function", "branch", ... */
const char *gap_kind_name(GapKind kind);
/* Whether the gap is listed only on request: an arm, clean-up, a brace, or a function with no line.
 */
bool gap_is_minor(const Gap *gap);

/* Where to send a reader: the guard, or else the start of the function or the gap. */
typedef struct {
    const FileCoverage *file;
    uint32_t line;
} GapPlace;

GapPlace gap_place(const Gap *gap);

#endif
