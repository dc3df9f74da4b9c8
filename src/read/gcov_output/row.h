/* What gcov's JSON and text have in common: one row of its report, turned into the records that
 * the native reader gives for the same line. */
#ifndef COVLAP_READ_GCOV_OUTPUT_ROW_H
#define COVLAP_READ_GCOV_OUTPUT_ROW_H

#include "read/fields.h"

/* GCC keeps a decision's outcomes in two 64-bit masks. */
enum { GCOV_MAX_TERMS = 64 };

typedef struct {
    uint64_t taken;
    uint32_t flags;
    uint32_t block; /* adjacent arms with one number leave one block; 0: unknown */
} GcovArm;

typedef struct {
    uint32_t terms;
    uint64_t missed[2]; /* by sense, a bit for each term */
} GcovDecision;

typedef struct {
    VECTOR(GcovArm) arms;
    VECTOR(GcovDecision) decisions;
    bool states_evaluated; /* otherwise a block counts as reached if one of its arms was taken */
} GcovRow;

/* Adds a decision with this many outcomes, two for each term, and none of them missed. */
void gcov_row_add_decision(GcovRow *row, Fields *fields, uint64_t outcomes);
/* The term's bit in GcovDecision.missed. */
uint64_t gcov_term_bit(Fields *fields, uint32_t term);
/* Moves the row's arms and decisions to `records`. */
void gcov_row_flush(GcovRow *row, uint32_t line, Records *records);
void gcov_row_free(GcovRow *row);

/* Hands the fragment to the sink, or leaves it out as a system header. */
void gcov_deliver(const Reading *reading, Fragment *fragment);

#endif
