/* The distinct functions of all programs, and which runs count for them. */
#ifndef COVLAP_READ_LLVM_CATALOGUE_H
#define COVLAP_READ_LLVM_CATALOGUE_H

#include "read/llvm/program.h"
#include "read/llvm/runs.h"
#include "read/reader.h"

typedef VECTOR(LlvmProgram) LlvmPrograms;

typedef struct {
    const MappedFunction *mapped; /* one program's record of it */
    const Name *symbol;           /* NULL if it lies in a system header that is left out */
    Counts total;
    /* From 1 where programs have one function in several forms, as under #ifdef; else 0. */
    uint32_t variant;
    bool is_linked; /* into some program, so that it may have run */
    bool counted;   /* it is part of the coverage */
    bool vectors_by_value;
} SharedFunction;

/* One run's counts for one function. */
typedef struct {
    const Name *test;
    uint32_t function;
    const Counts *counts;
} TestCounts;

/* A zeroed one is empty. It borrows from the programs and the runs. */
typedef struct {
    VECTOR(SharedFunction) functions;
    /* In order of test and function; empty unless tests are kept apart. */
    VECTOR(TestCounts) by_test;
    bool has_merged_profile;
    Arena arena;
} Catalogue;

/* The programs are open, and in order of path. It names the profiles and programs that it leaves
 * out. */
bool catalogue_build(Catalogue *catalogue, LlvmPrograms *programs, const LlvmRuns *runs,
                     const Reading *reading, Error *error);
void catalogue_free(Catalogue *catalogue);

/* symbols.c: finds the names of the functions. */
bool catalogue_name(Catalogue *catalogue, const LlvmPrograms *programs, const Reading *reading,
                    Error *error);

/* deliver.c: gives the sink the total, and each test's part. */
bool catalogue_deliver(const Catalogue *catalogue, const LlvmRuns *runs, const Reading *reading,
                       Error *error);

#endif
