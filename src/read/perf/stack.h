/* Turns the lines of one sample into a node of the call tree. A line that was seen before is not
 * parsed again; what is remembered for that is bounded. */
#ifndef COVLAP_READ_PERF_STACK_H
#define COVLAP_READ_PERF_STACK_H

#include "read/perf/copies.h"

/* How many lines, and how many whole stacks, are remembered before starting afresh. */
enum { PERF_MAX_REMEMBERED = 1 << 17 };

typedef struct PerfStack PerfStack;

/* Both are borrowed. */
PerfStack *perf_stack_new(const Reading *reading, const ProgramHints *hints);
void perf_stack_free(PerfStack *stack);

size_t perf_stack_depth(const PerfStack *stack);
void perf_stack_clear(PerfStack *stack);

/* Adds the caller of the frames so far. False, changing nothing, if the line is not a frame, or
 * lacks the module that `needs_module` asks for. */
bool perf_stack_add_frame(PerfStack *stack, Str line, bool needs_module);
/* Gives the last frame its source line. False if it has one, or if the line is not one. */
bool perf_stack_add_source(PerfStack *stack, Str line);
/* Whether the last frame names neither a module nor an inlined call, while earlier lines did. */
bool perf_stack_ends_cut(const PerfStack *stack);

/* Finds the node of these frames below `root`, and clears them. */
uint32_t perf_stack_finish(PerfStack *stack, ProfileEvent *event, uint32_t root);
/* As sites_complete. */
void perf_stack_complete(PerfStack *stack, Profile *profile, bool has_chains);

#endif
