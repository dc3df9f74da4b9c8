/* The name that all instances and overloads of a function share. */
#ifndef COVLAP_MODEL_SHORT_NAME_H
#define COVLAP_MODEL_SHORT_NAME_H

#include "base/buffer.h"
#include "model/records.h"

/* "sched::Queue::pick", without parameters or template arguments; nothing for NULL. */
void function_short_name(Buffer *out, const FunctionCount *function);
/* Of that name without the numbers of lambdas, which edits elsewhere change. It is stored. */
uint64_t function_stable_hash(Buffer *scratch, const FunctionCount *function);

#endif
