/* Sums profiles by the program that wrote them, and by test if tests are kept apart. Memory follows
 * the functions that ran. */
#ifndef COVLAP_READ_LLVM_RUNS_H
#define COVLAP_READ_LLVM_RUNS_H

#include <pthread.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/name.h"
#include "read/llvm/profile.h"

typedef struct {
    uint64_t *counters;
    uint8_t *bitmap;
    uint32_t counter_count, bitmap_size;
} Counts;

typedef struct {
    uint64_t name, hash;
    Counts counts;
} RunFunction;

typedef struct {
    const Name *build_id; /* NULL if the profiles have none */
    uint64_t names_hash;  /* tells programs apart without one */
    bool indexed, vectors_by_value;
    const Name *test;    /* NULL unless tests are kept apart */
    const Name *example; /* one of its files */
    size_t file_count;
    VECTOR(RunFunction) functions; /* that ran; of indexed profiles, all */
    Map by_key;                    /* run_key */
    Map by_name;
} LlvmRun;

/* Start with runs_open. Any thread may add. */
typedef struct {
    VECTOR(LlvmRun) all;
    Map by_owner;
    Arena arena;
    pthread_mutex_t lock;
} LlvmRuns;

static inline uint64_t run_key(uint64_t name, uint64_t hash) {
    return name ^ hash * 0x9e3779b97f4a7c15;
}

void runs_open(LlvmRuns *runs);
void runs_add(LlvmRuns *runs, const LlvmProfile *profile, const Name *file, const Name *test,
              NamePool *names);
void runs_free(LlvmRuns *runs);

static inline bool counts_any(const Counts *counts) {
    for (uint32_t i = 0; i < counts->counter_count; i++)
        if (counts->counters[i] > 0)
            return true;
    return false;
}

/* `sum` grows in the arena if need be. */
void counts_add(Counts *sum, const Counts *part, Arena *arena);

#endif
