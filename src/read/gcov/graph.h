/* Copies a solved function's graph into the model. */
#ifndef COVLAP_READ_GCOV_GRAPH_H
#define COVLAP_READ_GCOV_GRAPH_H

#include "read/gcov/function.h"
#include "read/gcov/sources.h"

/* Its arcs are the function's, index for index, and do not name their branches yet. */
FlowGraph *graph_build(const NotedFunction *function, const ObjectSources *sources);
/* Where the graph lists a path that it holds. */
uint32_t graph_file_index(const FlowGraph *graph, const Name *path);
/* Once the arcs name their branches: sets the shape, and with `forget_counts` zeroes the counts. */
void graph_seal(FlowGraph *graph, bool forget_counts);

#endif
