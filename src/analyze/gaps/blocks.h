/* Names the branch or call at which control stopped short of code that never ran. */
#ifndef COVLAP_ANALYZE_GAPS_BLOCKS_H
#define COVLAP_ANALYZE_GAPS_BLOCKS_H

#include "analyze/gaps/reason.h"

/* Walks through a graph stop here, so that many gaps in one function take no quadratic time. */
enum { MAX_BLOCKS_WALKED = 128 };

/* One graph being examined. */
typedef struct {
    ReasonFinder *finder;
    const Trace *trace;
    const FlowGraph *graph;
    const FileCoverage *file;
    const FunctionCount *function;
    Claims *claims;
} Subject;

/* Whether the line is in the function's own text, and not inlined or included. */
bool is_own_line(const Subject *subject, FlowLine at);
/* One without a guard. */
Reason blank_reason(const Subject *subject, GapKind kind);

/* For a block that ran: why an ordinary arc out of it, or else a throw, was never taken. */
Reason reason_at_block(const Subject *subject, uint32_t index);
Reason reason_of_no_throw(const Subject *subject, uint32_t index);

/* For a label that only a computed goto, or some other jump that the graph lacks, leads to. */
Reason reason_of_no_jump(const Subject *subject);

#endif
