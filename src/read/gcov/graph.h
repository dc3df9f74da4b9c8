/* Copies a solved function's graph into the model. */
#ifndef COVLAP_READ_GCOV_GRAPH_H
#define COVLAP_READ_GCOV_GRAPH_H

#include "read/gcov/function.h"
#include "read/gcov/sources.h"

/* Its arcs are the function's, index for index, and do not name their branches yet. */
FlowGraph *graph_build(const NotedFunction *function, const ObjectSources *sources);
void graph_take_counts(FlowGraph *graph, const NotedFunction *function);
/* Where the graph lists a path that it holds. */
uint32_t graph_file_index(const FlowGraph *graph, const Name *path);
/* Once the arcs name their branches: sets the shape. */
void graph_seal(FlowGraph *graph);

#endif
