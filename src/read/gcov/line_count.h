/* How often a line ran, from the blocks that belong to it: the times that control entered them from
 * elsewhere, plus the turns of the loops that stay among them. */
#ifndef COVLAP_READ_GCOV_LINE_COUNT_H
#define COVLAP_READ_GCOV_LINE_COUNT_H

#include "read/gcov/function.h"

typedef struct {
    uint32_t owned;   /* how many times the line lists the block */
    uint32_t visited; /* the search that last entered it */
    bool on_path;
    bool closes_loop; /* a taken arc comes back to it from a block that is not earlier */
} BlockState;

typedef struct {
    uint32_t block, next_arc;
} PathStep;

/* A zeroed one is ready. */
typedef struct {
    VECTOR(BlockState) states; /* all zero between lines */
    VECTOR(uint64_t) residuals;
    VECTOR(PathStep) path;
    uint32_t search;
} LineCounter;

/* `owned` is in ascending order and may repeat a block, which then counts again, as in gcov. */
uint64_t line_count(LineCounter *counter, const NotedFunction *function, const uint32_t *owned,
                    size_t count);
void line_counter_free(LineCounter *counter);

#endif
