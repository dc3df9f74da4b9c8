/* Comparisons as tables. */
#ifndef COVLAP_ANALYZE_DIFF_TABLES_H
#define COVLAP_ANALYZE_DIFF_TABLES_H

#include "analyze/cells.h"
#include "analyze/diff/diff.h"

/* What people see. CSV and JSON hold the weights and the shares in any case. */
typedef struct {
    bool periods;
    bool shares;  /* of the other inputs too */
    bool amounts; /* weights with their unit, since a share moves when only others change */
    bool formulas;
    bool histograms;
    bool for_people; /* names have parameters only where those tell rows apart */
    bool undecoded;  /* names are left as symbols, for table_use_display_names */
    bool keys_last;  /* as perf has them, so that long names push no number off a terminal */
} DiffLayout;

/* The table `diff`, with the rows of each comparison in turn. */
Table diff_table(Diff *const *diffs, size_t count, DiffLayout layout, Notices *notices);
/* The table `inputs`: a row for each side of each comparison. */
Table diff_inputs_table(Diff *const *diffs, size_t count);
/* Its first two columns, for counters, which have no total. */
Table diff_labels_table(const DiffInput *inputs, size_t count);
/* The table `blocks`, for DIFF_CYCLES. Fails if an input has no timed blocks. Free it anyway. */
bool diff_blocks_table(Table *table, Diff *const *diffs, size_t count, DiffLayout layout,
                       Error *error);

/* For the tables' own files. A column of one side: `name` gains "_K" and, if there are several
 * other sides, the title "/K". */
void diff_add_side_column(Table *table, Column column, size_t side, size_t side_count);
/* "Delta", "Ratio", ... */
const char *diff_method_title(DiffMethod method);

#endif
