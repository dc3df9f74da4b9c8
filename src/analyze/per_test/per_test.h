/* What each test contributes. The coverage must have been loaded with its tests kept apart.
 * A point is a line, a function, a branch arm or a condition outcome. Those in test code count in
 * a test's totals and nowhere else. */
#ifndef COVLAP_ANALYZE_PER_TEST_PER_TEST_H
#define COVLAP_ANALYZE_PER_TEST_PER_TEST_H

#include "analyze/totals.h"

/* Lines of one file that one test alone reaches, with no other line record between them. */
typedef struct {
    const FileCoverage *file;
    LineRange lines;
} UniqueRun;

typedef VECTOR(UniqueRun) UniqueRuns;

typedef struct {
    const Name *name;
    Totals totals;          /* what it hits, out of all that the project has */
    uint64_t unique_lines;  /* that no other test reaches */
    uint64_t unique_points; /* 0: the test adds nothing to all the others together */
    bool lost_counts;       /* so it may add more than is known, and is never redundant */
    UniqueRuns unique_runs;
    UniqueRuns
        unique_branches; /* lines with arms that it alone takes, if it has no line of its own */
    size_t subset_rank;  /* its place in the subset, from 1, most useful first; 0: not in it */
} TestResult;

/* It borrows the coverage. */
typedef struct {
    VECTOR(TestResult) tests; /* in the order of Coverage.tests */
    /* The subset hits every point that the whole suite hits, and none of its tests can go, as far
     * as is known: it ends with those that lost counts. It is small, but not always the smallest.
     */
    size_t subset_size;
    size_t branches_only_count; /* tests that have unique_branches */
    size_t redundant_count;     /* tests with no unique point, and all their counts */
} TestResults;

TestResults tests_measure(const Coverage *coverage, bool fold_instances);
void tests_free(TestResults *results);
/* The tables `tests`, `unique_lines` and `unique_branches`. They do not borrow the results. */
Table tests_table(const TestResults *results);
Table tests_unique_table(const TestResults *results);
Table tests_branches_table(const TestResults *results);

/* The distinct sets of tests that reach the lines of one file. Lines mostly share a few sets, so a
 * page can list each set once. A zeroed one is empty, and it can be built again and again. */
typedef struct {
    size_t first, count; /* in LineTests.members */
} TestSet;

typedef struct {
    VECTOR(uint32_t) set_of_line; /* for each of the file's line records, an index into `sets` */
    VECTOR(TestSet) sets;         /* set 0 is empty; the rest are in order of their first line */
    VECTOR(uint32_t) members;     /* indices into FileCoverage.tests, ascending within a set */
} LineTests;

void line_tests_build(LineTests *reach, const FileCoverage *file);
void line_tests_free(LineTests *reach);

#endif
