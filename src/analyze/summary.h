/* The tables of `covlap summary`. They borrow from the coverage. */
#ifndef COVLAP_ANALYZE_SUMMARY_H
#define COVLAP_ANALYZE_SUMMARY_H

#include "base/notice.h"
#include "model/coverage.h"
#include "model/table.h"

Table summary_total(const Coverage *coverage, bool fold_instances);
Table summary_files(const Coverage *coverage, bool fold_instances);
/* A row holds the files right in that folder, so the rows add up to the total. */
Table summary_directories(const Coverage *coverage, bool fold_instances);

typedef struct {
    /* A function's share of the samples; false if that is unknown. */
    bool (*share)(const void *context, const FunctionCount *function, double *percent);
    const void *context;
} FunctionShares;

/* Ordered by hits, then symbol. `shares` may be NULL. */
Table summary_functions(const Coverage *coverage, bool fold_instances, const FunctionShares *shares,
                        Notices *notices);

#endif
