/* The decisions that lie within a statement: ?:, && and ||, and Rust's `?`. */
#ifndef COVLAP_SOURCE_EXPRESSIONS_H
#define COVLAP_SOURCE_EXPRESSIONS_H

#include "source/flow.h"

/* Adds those of the flow's last step. The && and || of its own condition are not among them. */
void flow_add_expressions(Flow *flow, const FileTokens *file, uint32_t body);

#endif
