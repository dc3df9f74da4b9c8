/* The results of comparing one base with one or more tests, as tables. */
#ifndef COVLAP_ANALYZE_OVERLAP_TABLES_H
#define COVLAP_ANALYZE_OVERLAP_TABLES_H

#include "analyze/overlap/overlap.h"
#include "base/notice.h"
#include "model/table.h"

/* The similarity of every input, as base, with every input, as test. */
typedef struct {
    const OverlapInput *inputs;
    size_t size;
    Cell *cells; /* percentages, row after row; null where two inputs have no similarity */
} OverlapMatrix;

/* The inputs are borrowed. Release `cells` with free(). */
OverlapMatrix overlap_matrix(const OverlapInput *inputs, size_t count, bool context_counts,
                             NamePool *names);
Table overlap_matrix_table(const OverlapMatrix *matrix);

Table overlap_program_table(const Overlap *overlap);

typedef struct {
    const OverlapSelection *selection; /* NULL: every function */
    size_t max_rows;                   /* a note counts the rest; 0: no limit */
    Notices *notices;
    bool for_people; /* display names, in contexts too */
    /* Most of the rows of a list that is cut go to the least similar, however light. */
    bool keeps_least_similar;
} OverlapListing;

/* A table whose rows are places in the source. */
typedef struct {
    Table table;
    VECTOR(Origin) origins; /* one for each row */
} PlacedTable;

enum { OVERLAP_MAX_LISTS = 2 };

/* Fills `functions`, or else `untested_functions` and perhaps `untested_lines`, heaviest first.
 * Returns how many tables there are. */
size_t overlap_lists(const Overlap *overlap, OverlapListing listing,
                     PlacedTable lists[OVERLAP_MAX_LISTS]);
void placed_table_free(PlacedTable *list);

#endif
