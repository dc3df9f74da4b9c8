/* Which blocks and arcs of a flow graph ran.
 *
 * The evidence is the merged line and branch records, never the graph's own counts. So what another
 * instance or input ran counts as run, and notes without counters, beside tracefiles, give the same
 * answer as a build tree. What has no record, such as an excluded line, is taken to have run unless
 * its neighbours say otherwise. */
#ifndef COVLAP_ANALYZE_GAPS_TRACE_H
#define COVLAP_ANALYZE_GAPS_TRACE_H

#include "model/coverage.h"

typedef struct {
    uint32_t first_in, in_count; /* its incoming arcs, in Trace.incoming */
    uint32_t open_arcs;          /* outgoing arcs that may have been taken */
    uint32_t came_from;          /* if it ran: a block that ran before it, or the entry */
    bool calls;                  /* it ends in a call that need not return */
    bool dead;                   /* it cannot have run */
    bool ran;
} TracedBlock;

/* A zeroed one is ready, and it can be used again and again. The arrays run parallel to the
 * graph's; a file or record that the coverage lacks is NULL. */
typedef struct {
    const FlowGraph *graph;
    const FlowLine *places; /* its lines, even if it is folded */
    FlowLines unfolded;
    VECTOR(const FileCoverage *) files;
    VECTOR(const LineCount *) lines;
    VECTOR(const BranchCount *) arms;
    VECTOR(TracedBlock) blocks;
    Indices incoming;
    Indices pending;
    bool marks_calls; /* GCC's graphs mark calls and throws, and clang's do not */
} Trace;

/* Fills `files` and `lines`, and says whether any of the lines is uncovered. */
bool trace_lines(Trace *trace, const Coverage *coverage, const FlowGraph *graph);

/* Then fills the rest, for a function that was called. */
void trace_blocks(Trace *trace);

void trace_free(Trace *trace);

#endif
