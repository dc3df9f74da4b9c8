/* One function of the notes. The reader keeps one of these and fills it again and again. */
#ifndef COVLAP_READ_GCOV_FUNCTION_H
#define COVLAP_READ_GCOV_FUNCTION_H

#include "base/buffer.h"
#include "base/vector.h"
#include "model/flow_graph.h"

/* Joins ARC_FAKE, ARC_FALLTHROUGH and ARC_THROW: the arc has no counter, and is solved for. */
enum { ARC_ON_TREE = 8 };

/* Racing threads make counts negative. They are kept as two's complement, where sums cannot
 * overflow, and are clamped only when they leave the reader. */
static inline bool is_positive(uint64_t count) {
    return count != 0 && count <= INT64_MAX;
}

static inline uint64_t clamped(uint64_t count) {
    return count <= INT64_MAX ? count : 0;
}

typedef struct {
    uint64_t count;
    uint32_t source, target;
    uint32_t flags;
    uint32_t position; /* in the notes; it keeps sorting stable */
} NotedArc;

/* Consecutive lines of one block in one file. It may be empty. */
typedef struct {
    uint32_t block, source;
    uint32_t first_line, line_count;
} LineRun;

enum { MAX_TERMS = 64 };

typedef struct {
    uint32_t block, terms;
    uint64_t seen_true, seen_false; /* a bit for each term */
} Decision;

typedef struct {
    uint64_t count, inflow;
    uint32_t first_arc, arc_count;
    uint32_t first_run, run_count;
    uint32_t real_arcs, throwing_arcs; /* real: not fake */
    bool exceptional;                  /* reached only through a throw */
} NotedBlock;

typedef struct {
    uint64_t offset; /* of its record, for messages */
    uint32_t ident, line_checksum, graph_checksum;
    Buffer symbol;
    uint32_t source, line, end_line;
    bool artificial;
    bool by_clang;
    bool touches_kept_source;
    bool
        disordered; /* compilers mostly write blocks in order, but the format does not promise it */
    bool has_throw;
    bool ran; /* some counter is not 0 */
    uint32_t block_count, counted_arcs;
    VECTOR(NotedArc) arcs; /* these two are in the order of their blocks */
    VECTOR(LineRun) runs;
    VECTOR(uint32_t) lines;
    VECTOR(Decision) decisions;
    VECTOR(NotedBlock) blocks; /* filled by function_solve */
    bool contradicts; /* a negative count was made positive, which spoils any number of others */
} NotedFunction;

#endif
