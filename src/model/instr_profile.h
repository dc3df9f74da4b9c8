/* An LLVM instrumented profile without its program: anonymous counters for each function, and the
 * values seen at its profiled sites. */
#ifndef COVLAP_MODEL_INSTR_PROFILE_H
#define COVLAP_MODEL_INSTR_PROFILE_H

#include "model/dataset.h"

/* LLVM's numbering. */
typedef enum { INSTR_CALL_TARGET, INSTR_MEMORY_SIZE, INSTR_VTABLE } InstrValueKind;
enum { INSTR_VALUE_KINDS = INSTR_VTABLE + 1 };

/* Key: kind, site, value, repeat. */
typedef struct {
    uint64_t count;
    uint64_t value; /* a size, or LLVM's hash of a target's name */
    uint32_t kind, site;
    uint32_t repeat; /* a site lists every target outside the program as 0 */
} InstrValue;

/* Two are the same function if all but the ranges' starts and the number of values agree. */
typedef struct {
    const Name *name;
    uint64_t hash; /* of its control flow */
    size_t first_counter, counter_count;
    size_t first_value, value_count; /* in the order of their keys */
    uint32_t sites[INSTR_VALUE_KINDS];
} InstrFunction;

/* One file's functions stay as it lists them, repeats included, because LLVM's overlap report
 * follows that order. A merge of several, once finished, is ordered and has no repeats. */
struct InstrProfile {
    VECTOR(InstrFunction) functions;
    VECTOR(uint64_t) counters;
    VECTOR(InstrValue) values;
    bool ir_level; /* from -fprofile-generate, and not from the front end */
    bool merged;
    size_t combined_count; /* of functions, when repeats were last added up */
};

InstrProfile *instr_profile_new(void);
/* Orders the last function's values. Each one's `repeat` must be its position in its site. */
void instr_profile_close_function(InstrProfile *profile);
/* A copy in which repeats are added to the first. */
InstrProfile *instr_profile_combined(const InstrProfile *profile);

/* By name, hash, and then the numbers of counters and sites. */
int instr_function_compare(const InstrFunction *a, const InstrFunction *b);
/* A hash of the same. */
uint64_t instr_function_key(const InstrFunction *function);
int instr_value_compare(const InstrValue *a, const InstrValue *b);

#endif
