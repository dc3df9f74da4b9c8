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
    const FileCoverage *file;
    SourceText source; /* empty if it is not found */
    FileTokens tokens;
    FileTokens macros; /* its definitions as code; empty until a gap lies in one */
    Arrivals in_code, in_macros;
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
/* Gives every uncovered line a gap with its guard. `winners` has the strongest claim on each line
 * record, or NULL. */
void gather_lines(Gathering *gathering, const Claim *const *winners);
/* Untaken arms, and uncalled functions, that have no line to their name. */
void gather_lineless(Gathering *gathering);
void gather_add_ids(Gathering *gathering);
void gather_free(Gathering *gathering);

/* The steps of those. The first two return the gap's number. */

uint32_t gather_add_gap(Gathering *gathering, OpenGap gap);
uint32_t gather_add_line(Gathering *gathering, uint32_t number, size_t record);
/* Gives a gap to each run of uncovered lines that have none yet. False if there are no such. */
bool gather_inferred(Gathering *gathering);
/* Splits those runs where the source shows another reason. */
void gather_split_inferred(Gathering *gathering);
/* Settles the gap's guard, which is written nowhere else, and marks the arms that lead there. Where
 * the records do not bear a condition out, it has none. Guard.statement is left to the caller. */
void gather_settle(Gathering *gathering, OpenGap *open);
bool gather_is_in_macro(const Gathering *gathering, uint32_t line);
/* Those of the text that the gap lies in. */
Arrivals *gather_arrivals(Gathering *gathering, const Gap *gap);

#endif
