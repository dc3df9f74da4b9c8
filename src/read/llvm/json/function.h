/* One LLVM function's branches and decisions, put at the places in its own file where they are
 * written or where the macro that holds them is used. It can be filled again and again. */
#ifndef COVLAP_READ_LLVM_JSON_FUNCTION_H
#define COVLAP_READ_LLVM_JSON_FUNCTION_H

#include "read/llvm/json/points.h"

/* LLVM's numbering. */
typedef enum {
    LLVM_CODE,
    LLVM_EXPANSION,
    LLVM_SKIPPED,
    LLVM_GAP,
    LLVM_BRANCH,
    LLVM_DECISION,
    LLVM_TERM
} LlvmKind;

#define LLVM_FILE_UNKNOWN UINT32_MAX

/* File 0 is the function's own, and each use of a macro has another number. */
typedef struct {
    uint64_t count; /* of a branch, how often it was true */
    uint32_t line, column, end_line, end_column;
    uint32_t file, expanded_file;
    LlvmKind kind;
} LlvmRegion;

static inline void llvm_region_record(const LlvmRegion *region, Records *records) {
    if (region->line != 0)
        VECTOR_PUSH(&records->regions, (RegionCount){region->count, region->line, region->column,
                                                     region->end_line, region->end_column});
}

typedef struct LlvmFunction LlvmFunction;

LlvmFunction *llvm_function_new(void);
void llvm_function_free(LlvmFunction *function);

void llvm_function_start(LlvmFunction *function);
void llvm_function_add_region(LlvmFunction *function, const LlvmRegion *region);
/* `arms` are those that the compiler did not fold. */
void llvm_function_add_branch(LlvmFunction *function, const LlvmRegion *region,
                              uint64_t false_count, unsigned arms);
/* Its file may be unknown. `constants` has a bit for each term that the compiler folded. */
void llvm_function_add_decision(LlvmFunction *function, const LlvmRegion *region,
                                const bool *covered, size_t terms, uint64_t constants);
/* Adds its record and its points, which all belong to its own file. */
void llvm_function_deliver(LlvmFunction *function, const Name *symbol, uint64_t hits,
                           Records *records, LlvmPoints *points);

#endif
