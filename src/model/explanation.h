/* All that is known of why one place never ran. It borrows from the coverage, the gaps and the
 * explainer that made it. */
#ifndef COVLAP_MODEL_EXPLANATION_H
#define COVLAP_MODEL_EXPLANATION_H

#include "model/cause.h"

/* A line of source, with what is known of it. */
typedef struct {
    const Name *path;
    Str file, function;
    Str display_name; /* the function's, for people; empty for a debugger's frame */
    Str text;
    uint32_t line;
    const LineCount *count; /* NULL if it has none */
    const Gap *gap;         /* that holds it; NULL unless it never ran */
    bool crowded; /* the count need not be that of the one statement that the row is for */
} SourceRow;

typedef VECTOR(SourceRow) SourceRows;

typedef enum {
    ORIGIN_SET,      /* an assignment, an initialiser, or a call that fills it */
    ORIGIN_PASSED,   /* a call of the function whose parameter it is */
    ORIGIN_DEFAULT,  /* the declaration that gives the parameter a default */
    ORIGIN_RETURNED, /* a `return` in the function that is called */
    ORIGIN_DEFINED,  /* a macro, or a function without a `return` */
    ORIGIN_LIBRARY,  /* the call of a function that is not the project's */
    ORIGIN_FAILURE,  /* the same, and the condition needs that call to fail */
    /* Of a function that was never called: its declaration, by who may call it. */
    ORIGIN_PUBLIC,
    ORIGIN_PROTECTED,
    ORIGIN_PRIVATE,
} OriginKind;

/* Where one name gets its values. */
typedef struct {
    Str name;
    OriginKind kind;
    SourceRows rows;
    size_t left_out;
    Str display_name; /* if `name` is a function's */
} ValueOrigin;

/* A call that leads from one function to another. */
typedef struct {
    SourceRow site;
    Str callee;
    Naming naming;
} CallRow;

typedef VECTOR(CallRow) CallRows;

typedef struct {
    const Name *name;
    const StoredTest *stored; /* NULL unless covlap ran it */
    SourceRow source;         /* without a path if that is not known */
    Str command;              /* for a shell in the root; may be empty */
} TestRow;

typedef struct {
    Str expression, value;
    uint64_t times;
} ValueRow;

/* A zeroed one is empty. */
typedef struct {
    SourceRow place;    /* that was asked about; without a gap if it ran */
    const Cause *cause; /* NULL if it ran */
    CallRows chain;     /* from the cause's head down to the place */
    VECTOR(ValueOrigin) origins;
    CallRows callers;            /* of a head that is a function: where it is named */
    CallRows route;              /* calls that ran, from a test or an entry point to the guard */
    VECTOR(TestRow) tests;       /* the nearest; or those that ran the place */
    VECTOR(const Gap *) guarded; /* of a place that ran: the heads of the causes that it decides */
    SourceRows excerpt, test_excerpt;

    /* For a debugger: the operand's variables, and its place among the operands on its lines. */
    TextList expressions;
    size_t operand, operand_count;
    SourceRows stack; /* innermost first */
    VECTOR(ValueRow) values;
    TextList notes;
} Explanation;

void explanation_free(Explanation *explanation);

#endif
