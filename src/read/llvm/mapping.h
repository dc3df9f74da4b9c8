/* One function's mapping, decoded and given its counts. */
#ifndef COVLAP_READ_LLVM_MAPPING_H
#define COVLAP_READ_LLVM_MAPPING_H

#include "read/llvm/json/function.h"
#include "read/llvm/program.h"
#include "read/llvm/runs.h"

typedef struct {
    LlvmRegion region;
    uint64_t false_count;
    bool has_true, has_false;     /* of a branch: a side that the compiler folded has no counter */
    uint32_t bitmap_index, terms; /* of a decision */
    uint32_t id, next[2]; /* of a term: 1 + the numbers of it, and of what follows false and true */
} MappedRegion;

typedef struct {
    uint64_t operands[2], value;
    uint8_t state;
} Expression;

/* A zeroed one is ready, and can be used again and again. */
typedef struct {
    VECTOR(const Name *) paths; /* by the regions' file numbers */
    VECTOR(bool) is_system;
    VECTOR(MappedRegion) regions;
    VECTOR(Expression) expressions;
    VECTOR(uint64_t) pending;
    VECTOR(uint32_t) first_regions;
    bool has_decisions;
} Mapping;

/* False if it is damaged. Counts that racing threads made negative stay so, in two's complement. */
bool mapping_decode(Mapping *mapping, const MappedFunction *function, const Counts *counts);
void mapping_free(Mapping *mapping);

/* mcdc.c: gives `function` each decision, with whether each of its terms has a pair of executed
 * test vectors that differ in it alone and in their outcome. */
void mapping_add_decisions(const Mapping *mapping, const Counts *counts, bool vectors_by_value,
                           LlvmFunction *function);

#endif
