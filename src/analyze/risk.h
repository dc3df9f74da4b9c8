/* How complex a function is, and how risky that makes its lack of tests: the CRAP score. */
#ifndef COVLAP_ANALYZE_RISK_H
#define COVLAP_ANALYZE_RISK_H

#include "base/parallel.h"
#include "model/coverage.h"
#include "model/table.h"

enum { RISK_LIMIT = 30 }; /* the usual one: above it, a function wants tests or a simpler shape */

typedef struct {
    uint64_t complexity; /* 0 if branches were not measured; then the score is NaN */
    double score;
} Risk;

/* `called` is for the function, or for any of the instances that it stands for. */
Risk function_risk(const FileCoverage *file, const FunctionCount *function, bool called);

/* The `most` riskiest functions that have uncovered lines or are past the limit without, each
 * position once. */
Table risk_table(const Coverage *coverage, size_t most, Workers workers);

#endif
