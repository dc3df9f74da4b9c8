/* Cycles spent in basic blocks, measured by the branch stacks of `perf record -b`. */
#ifndef COVLAP_MODEL_BLOCK_CYCLES_H
#define COVLAP_MODEL_BLOCK_CYCLES_H

#include "base/map.h"
#include "base/name.h"
#include "base/vector.h"

enum { BLOCK_FIRST_RUNS = 8 };
#define BLOCK_START_UNKNOWN UINT32_MAX

/* Key: symbol, module, end. Of the blocks that end there, it describes the longest one seen. */
typedef struct {
    const Name *symbol; /* as the input spells it */
    const Name *module; /* a path; may be empty */
    uint32_t start;     /* an offset in the function, or BLOCK_START_UNKNOWN */
    uint32_t end;
    uint64_t cycles, runs;            /* of every block with this key; runs > 0 */
    uint32_t first[BLOCK_FIRST_RUNS]; /* the cycles of the longest block's first runs */
    uint32_t first_count;
} TimedBlock;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(TimedBlock) blocks; /* ordered by key once finished */
    Map symbols, modules;      /* number the names */
    Map functions;             /* numbers the pairs of them */
    Map by_key;
} BlockCycles;

/* One run of a block. Only the key and the start of `block` are read. */
void block_cycles_add(BlockCycles *set, const TimedBlock *block, uint32_t cycles);
/* Leaves `from` empty. The result does not depend on the order of merging. */
void block_cycles_merge(BlockCycles *into, BlockCycles *from);
/* Nothing may be added afterwards. */
void block_cycles_finish(BlockCycles *set);
void block_cycles_free(BlockCycles *set);

#endif
