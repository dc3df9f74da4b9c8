/* Works out every arc's and block's count from the few arcs that have counters. */
#ifndef COVLAP_READ_GCOV_SOLVE_H
#define COVLAP_READ_GCOV_SOLVE_H

#include "read/gcov/counter_file.h"
#include "read/gcov/function.h"

typedef struct {
    uint64_t surplus;      /* known flow in, less known flow out */
    uint32_t unknown_arcs; /* how many */
    uint32_t unknown_xor;  /* of their indices: the last one's index */
} Balance;

/* A zeroed one is ready. */
typedef struct {
    VECTOR(Balance) balances;
    VECTOR(uint32_t) pending;
    bool saw_negative;
} Solver;

bool checksums_match(const FunctionCounters *counters, const NotedFunction *function);
/* Whether the counters were written by this very function. */
bool counters_fit(const FunctionCounters *counters, const NotedFunction *function);

/* Fills the counts and the blocks, marks throwing arcs, and puts each block's arcs in the order in
 * which the compiler's gcov numbers them. `counters` fit, or are NULL for zeros. False if the graph
 * has no solution. */
bool function_solve(Solver *solver, NotedFunction *function, const FunctionCounters *counters,
                    const Layout *counter_layout);
/* The step of that which counts the arcs on the tree. They must start at 0. */
bool solve_tree(Solver *solver, NotedFunction *function);
void solver_free(Solver *solver);

#endif
