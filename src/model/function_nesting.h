/* A file's functions by their places: which are instances of one, and which holds each line. */
#ifndef COVLAP_MODEL_FUNCTION_NESTING_H
#define COVLAP_MODEL_FUNCTION_NESTING_H

#include "model/records.h"

/* The functions that start at one place, as one. */
typedef struct {
    const FunctionCount *function;
    uint32_t end_line;
} FunctionPosition;

/* Follows the nesting of functions down a file. */
typedef struct {
    const FunctionCounts *functions;
    size_t next;
    VECTOR(FunctionPosition) open; /* the innermost last */
} FunctionNesting;

/* Takes one that was called, if there is any. rustc makes an `async fn` of its head, and of a
 * closure for its body, which starts where the head ends. */
FunctionPosition function_position_next(const FunctionCounts *functions, size_t *next);
/* Lines come in ascending order. NULL outside every function. */
const FunctionCount *function_at(FunctionNesting *nesting, uint32_t line, bool line_ran);

/* Whether others start on its line, or objects compiled it differently. False for NULL. */
bool function_has_instances(const Records *records, const FunctionCount *function);
/* Whether the graphs' own counts are whole. They are not where some came from a tracefile. */
bool graphs_hold_every_call(const FunctionCount *function);

#endif
