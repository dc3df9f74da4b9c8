/* The branches and MC/DC terms of one source file, by position. So the instances of one template
 * share them and two functions on one line do not. */
#ifndef COVLAP_READ_LLVM_JSON_POINTS_H
#define COVLAP_READ_LLVM_JSON_POINTS_H

#include "model/records.h"

enum { ARM_TRUE = 1, ARM_FALSE = 2, ARMS_BOTH = 3 };

/* Key: terms, line, column, ordinal, term. */
typedef struct {
    uint64_t true_count, false_count;
    uint32_t terms; /* 0 for a branch */
    uint32_t line, column;
    uint32_t ordinal; /* tells apart those that one use of a macro holds */
    uint32_t term;
    unsigned arms; /* those that some instance has; a term that is a constant has none */
    bool in_macro;
} LlvmPoint;

typedef struct {
    VECTOR(LlvmPoint) all;
    size_t distinct; /* how many there were after the last folding */
} LlvmPoints;

/* A repeated key adds. */
void llvm_points_add(LlvmPoints *points, LlvmPoint point);
/* Adds branch records by position, and condition records numbered along each line. */
void llvm_points_to_records(LlvmPoints *points, Records *records);

#endif
