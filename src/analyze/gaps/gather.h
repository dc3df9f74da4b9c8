/* One file's gaps while they are being found. Lines are gathered into gaps first, then each gap's
 * guard is settled, and last its id. */
#ifndef COVLAP_ANALYZE_GAPS_GATHER_H
#define COVLAP_ANALYZE_GAPS_GATHER_H

#include "analyze/gaps/arrival.h"
#include "analyze/gaps/reason.h"

/* A gap whose guard is yet to be settled, with all that bears on it. */
typedef struct {
    Gap gap;
    Stop stop;           /* by the records alone */
    GapKind record_kind; /* likewise */
    Origin origin;       /* by the source; settling leaves the one that it used */
    uint32_t split_from; /* the number of the gap that began its run of lines; 0: itself */
    bool thrown;         /* a handler or clean-up, by the flow graph */
    bool kind_in_source; /* as in Reason */
} OpenGap;

/* A zeroed one, with its `arena`, is ready for gather_open. */
typedef struct {
    const FileCoverage *file; /* that of `outcomes`, or a copy with the counts of some runs */
    SourceText source;        /* empty if it is not found */
    FileTokens tokens;
    Outcomes outcomes;
    Arrivals arrivals;
    VECTOR(OpenGap) gaps;
    Indices gap_numbers;      /* for each line record: 1 + the index of its gap, or 0 */
    VECTOR(bool) arm_has_gap; /* for each branch record */
    const bool *arm_in_graph; /* likewise, whether it leads to a gap of a flow graph; may be NULL */
    size_t next_spare_arm;    /* where the last search for one without a gap ended */
    Arena *arena;             /* lives as long as the gaps */
    Buffer scratch;
} Gathering;

static inline size_t arm_index(const Gathering *gathering, const BranchCount *arm) {
    return (size_t)(arm - gathering->file->records.branches.items);
}

/* Reads the file's source. */
void gather_open(Gathering *gathering, const FileCoverage *file, SourceProvider sources);
/* Starts afresh, and gives every uncovered line of `file` a gap with its guard. `winners` has the
 * strongest claim on each line record, or NULL. `row` is as in Hits. */
void gather_lines(Gathering *gathering, const FileCoverage *file, const uint64_t *row,
                  const Claim *const *winners);
/* Untaken arms, and uncalled functions, that have no line to their name. */
void gather_lineless(Gathering *gathering);
void gather_add_ids(Gathering *gathering);
void gather_free(Gathering *gathering);

/* The steps of those. The first two return the gap's number. */

uint32_t gather_add_gap(Gathering *gathering, OpenGap gap);
uint32_t gather_add_line(Gathering *gathering, uint32_t number, size_t record);
/* Gives a gap to each run of uncovered lines that have none yet. False if there are no such. */
bool gather_inferred(Gathering *gathering);
/* Splits those runs where the source shows another reason: those in macros, or the others. */
void gather_split_inferred(Gathering *gathering, bool in_macro);
void gather_settle(Gathering *gathering, OpenGap *open);

#endif
