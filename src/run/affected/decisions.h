/* What was decided about each test, in a file that all the processes of a run append to. */
#ifndef COVLAP_RUN_AFFECTED_DECISIONS_H
#define COVLAP_RUN_AFFECTED_DECISIONS_H

#include "model/table.h"
#include "read/test_data/format.h"

/* A test that is affected and never starts was divided into cases, which speak for it. */
typedef enum {
    DECISION_CARRIED = 'c',
    DECISION_AFFECTED = 'a',
    DECISION_STARTED = 's'
} DecisionKind;

/* `reason` may be NULL. */
void decision_note(const char *path, DecisionKind kind, const TestFile *test, const char *reason);

enum { AFFECTED_NAME, AFFECTED_RUNS, AFFECTED_REASON }; /* the columns */
Table decisions_table(const char *path);

#endif
