/* One function's control flow, from compiler notes. Block 0 is the entry and block 1 the exit.
 * Counts are sums over every object that holds this same graph; they are all 0 when the notes were
 * read without counters, as beside tracefile shards. A template's instances share all but their
 * counts. */
#ifndef COVLAP_MODEL_FLOW_GRAPH_H
#define COVLAP_MODEL_FLOW_GRAPH_H

#include "base/buffer.h"
#include "base/name.h"
#include "base/vector.h"

enum { FLOW_ENTRY = 0, FLOW_EXIT = 1 };

typedef struct {
    uint32_t file; /* index into FlowGraph.files */
    uint32_t line; /* 0: none */
} FlowLine;

typedef VECTOR(FlowLine) FlowLines;

enum {
    ARC_FAKE = 1, /* to the exit: the block ends in a call, and this is its failure to return.
                     From the entry: a re-entry, as after longjmp */
    ARC_FALLTHROUGH = 2,
    ARC_THROW = 4,
};

typedef struct {
    uint32_t source, target;
    /* If branch_at.line is not 0, the arc is counted in that line's branch record with block 0 and
     * id branch_id. That record also holds other instances' and other inputs' counts. */
    FlowLine branch_at;
    uint32_t branch_id;
    uint32_t flags;
} FlowArc;

typedef struct {
    uint32_t first_arc, arc_count;   /* its outgoing arcs, in the order of their branch ids */
    uint32_t first_line, line_count; /* in the compiler's order: the last is where the block ends */
    bool exceptional;                /* reached only through a throw; never set for clang */
    uint32_t miscounts;
} FlowBlock;

/* clang's notes can lack an arc, which makes the counts around it wrong. These bits say which. */
enum {
    MISCOUNT_LOST_ARC =
        1,                /* the block's one arc belongs to the last block before it without this */
    MISCOUNT_ENTRIES = 2, /* how often the block ran */
};

/* The bit for a block's arc, by its place among them. The last ones share a bit. */
static inline uint32_t miscount_of_arc(uint32_t place) {
    return 4U << (place < 29 ? place : 29);
}

typedef struct FlowGraph {
    /* Objects can compile one function differently. Variants are chained in order of `shape`. */
    struct FlowGraph *next;
    uint64_t shape;          /* a hash of everything but the counts */
    struct FlowGraph *owner; /* whose allocation holds the arrays; it may be this one */
    FlowBlock *blocks;       /* these three are NULL while it is folded */
    FlowArc *arcs;           /* in order of their sources */
    FlowLine *lines;
    /* Paths, for coverage_find, which gives NULL for a file that was filtered out. The first is the
     * function's own file. */
    const Name **files;
    uint32_t block_count, arc_count, line_count, file_count;
    uint32_t complexity; /* 1, and for each decision that needs no exception its arms less one */
    atomic_uint users;   /* of an owner: the graphs that need its arrays */
    uint64_t counts[];   /* for each block, unless it is folded */
} FlowGraph;

/* The arrays have these sizes and are not initialised. */
FlowGraph *flow_graph_new(uint32_t blocks, uint32_t arcs, uint32_t lines, uint32_t files);
/* Another graph with the same arrays, and counts of 0. They may be freed in any order. */
FlowGraph *flow_graph_share(const FlowGraph *graph);
/* Joins two chains, either of which may be NULL, adding the counts of equal shapes. */
FlowGraph *flow_graph_merge(FlowGraph *chain, FlowGraph *other);
void flow_graph_free(FlowGraph *chain);
/* Whether any block has some. False for a folded graph. */
bool flow_graph_has_miscounts(const FlowGraph *graph);

/* Of a function that never ran, only the lines are needed, but another input may yet say that it
 * did. So a graph without counts is kept folded, in a tenth of the memory. In a Coverage, those of
 * called functions are unfolded. One that is already shared is not folded. Both functions replace
 * the graphs that they are given. */
FlowGraph *flow_graph_fold(FlowGraph *graph, Buffer *scratch);
void flow_graph_unfold(FlowGraph **chain);
/* The lines of any graph. Those of a folded one are put in `scratch`. */
const FlowLine *flow_graph_lines(const FlowGraph *graph, FlowLines *scratch);

#endif
