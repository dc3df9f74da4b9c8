/* Counters of several runs, paired by name and scope. Their units differ, so they have no shares:
 * what is compared is a delta counter's total and rate, and an absolute counter's mean. */
#ifndef COVLAP_ANALYZE_DIFF_COUNTERS_H
#define COVLAP_ANALYZE_DIFF_COUNTERS_H

#include "analyze/counters/series.h"
#include "analyze/diff/diff.h"

/* What one input has for a counter, over all its recordings. */
typedef struct {
    double sum; /* of its values */
    size_t values;
    double rated, seconds; /* the rate is their quotient */
} CounterSum;

typedef struct {
    const Counter *counter; /* the first that had this key */
    CounterSum *sums;       /* one for each input */
    double rank;
    size_t position;
} CounterPair;

/* It borrows the options and the counters. A zeroed one is empty. */
typedef struct {
    DiffOptions *options;
    size_t side_count;
    VECTOR(CounterPair) pairs; /* in the order of their rows */
    Arena arena;
} CounterDiff;

void counter_diff_build(CounterDiff *diff, DiffOptions *options, const CounterView *views,
                        size_t count, Notices *notices);
/* In percent of the baseline's amount: infinite from 0, and NaN if either is missing. */
double counter_growth(const CounterPair *pair, size_t side);
/* The table `diff`. */
Table counter_diff_table(const CounterDiff *diff, bool formulas);
void counter_diff_free(CounterDiff *diff);

#endif
