/* Hit and found, for a file, a folder or a project. */
#ifndef COVLAP_ANALYZE_TOTALS_H
#define COVLAP_ANALYZE_TOTALS_H

#include "model/coverage.h"
#include "model/table.h"

typedef struct {
    uint64_t hit, found;
} Tally;

typedef enum {
    METRIC_LINES,
    METRIC_FUNCTIONS,
    METRIC_BRANCHES,
    METRIC_CONDITIONS,
    METRIC_REGIONS
} Metric;
enum { METRIC_COUNT = METRIC_REGIONS + 1 };

typedef struct {
    Tally of[METRIC_COUNT];
    Tally exception_branches; /* a part of the branches */
    Tally decisions;          /* another part: the arms that have nothing to do with exceptions */
} Totals;

/* "lines", "functions", "branches", "conditions" */
const char *metric_name(Metric metric);

/* With `fold_instances`, functions that start on one line count as one, hit if any is. */
Totals totals_of_records(const Records *records, bool fold_instances);
Totals totals_of_coverage(const Coverage *coverage, bool fold_instances);
void tally_add(Tally *sum, Tally part);
void totals_add(Totals *sum, const Totals *part);

/* The lines, branches and conditions from `first` to `last`, inclusive. */
Totals totals_of_range(const Records *records, uint32_t first, uint32_t last);

/* The reachable arms on one line. Lines must be asked for in order; `next` is the index of the
 * first branch not yet passed. */
Tally tally_line_branches(const BranchCounts *branches, uint32_t line, size_t *next);

/* The columns lines_hit, lines_found, lines_percent, ..., and one row's cells for them. */
void totals_add_columns(Table *table, Metric first, Metric last);
void totals_add_cells(Table *table, const Totals *totals, Metric first, Metric last);

#endif
