/* One item of an export's "functions": one instance of one function. */
#ifndef COVLAP_READ_LLVM_COV_FUNCTION_H
#define COVLAP_READ_LLVM_COV_FUNCTION_H

#include "read/fields.h"
#include "read/llvm_cov/points.h"

/* Holds the function that was read last, and reuses its memory for the next. */
typedef struct LlvmFunction LlvmFunction;

LlvmFunction *llvm_function_new(void);
void llvm_function_free(LlvmFunction *function);

/* Reads the next value, and returns the function's source file; NULL if the reading failed. */
const Name *llvm_function_read(LlvmFunction *function, Fields *fields);
/* Adds what was read. Points inside a macro go to the place where the function uses it. */
void llvm_function_deliver(LlvmFunction *function, Records *records, LlvmPoints *points);

#endif
