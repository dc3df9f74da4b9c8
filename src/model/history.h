/* The totals of earlier runs. */
#ifndef COVLAP_MODEL_HISTORY_H
#define COVLAP_MODEL_HISTORY_H

#include <stdint.h>

#include "base/vector.h"

/* The file is this title and version, this heading, and then a row for each run. */
#define HISTORY_TITLE "covlap-history"
#define HISTORY_HEADING                                                                            \
    "time lines_hit lines_found functions_hit functions_found branches_hit branches_found "        \
    "conditions_hit conditions_found"

enum { HISTORY_VERSION = 1, HISTORY_METRICS = 4 };

typedef struct {
    uint64_t time; /* in seconds since 1970 */
    /* Of lines, functions, branches and conditions. No more are hit than found. */
    uint64_t hit[HISTORY_METRICS], found[HISTORY_METRICS];
} HistoryEntry;

/* In the order in which the runs were added. */
typedef VECTOR(HistoryEntry) History;

#endif
