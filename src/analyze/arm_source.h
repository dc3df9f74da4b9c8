/* What one of LLVM's branch arms is a side of, in the source's words. */
#ifndef COVLAP_ANALYZE_ARM_SOURCE_H
#define COVLAP_ANALYZE_ARM_SOURCE_H

#include "model/records.h"

typedef struct {
    Str text; /* the condition, a label or a macro's name; empty if the source does not tell */
    Str side; /* "true", "chosen", ...; empty if the data does not tell */
    bool in_macro;
    bool is_cut; /* the condition goes on past this text */
} ArmSource;

/* `line` is the text of the arm's line, which the result borrows. It may be empty. */
ArmSource arm_source(const Records *records, const BranchCount *arm, Str line);

#endif
