/* An object's functions, kept so that each test's counters can be solved without the notes. */
#ifndef COVLAP_READ_GCOV_REPLAY_H
#define COVLAP_READ_GCOV_REPLAY_H

#include "read/gcov/native.h"
#include "read/gcov/packed.h"
#include "read/gcov/solve.h"
#include "read/gcov/sources.h"

typedef struct {
    NotedFunction noted; /* unsolved; its arrays are in the arena */
    bool counted;
    /* Functions that share a line number their branches together, so they form a ring. */
    uint32_t leader, next;
    uint32_t turn; /* the last test that chose it */
} KeptFunction;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(KeptFunction) functions;
    Map by_ident, by_line;
    Arena arena;
    uint32_t turn;
    VECTOR(uint32_t) chosen;
    NotedFunction work;
    Solver solver;
} Replay;

/* Before the function is solved. */
void replay_keep(Replay *replay, const NotedFunction *function, bool counted);
/* The counters are part of a sum that fitted the functions. */
void replay_test(Replay *replay, const ObjectSources *sources, const TestCounters *test);
void replay_free(Replay *replay);

#endif
