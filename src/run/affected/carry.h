/* Judges stored tests against the present snapshot, and moves their counts to the present build. */
#ifndef COVLAP_RUN_AFFECTED_CARRY_H
#define COVLAP_RUN_AFFECTED_CARRY_H

#include "analyze/affected/affected.h"
#include "read/test_data/format.h"
#include "run/affected/snapshot_file.h"

/* For the tests of one earlier snapshot. It borrows both. */
typedef struct {
    const SnapshotFile *before, *now;
    Difference *difference;
    FileIdCache ids;   /* in the earlier places */
    Map checked_units; /* whether one is still as the present snapshot has it */
    TestTrace trace;
} Carrier;

void carrier_open(Carrier *carrier, const SnapshotFile *before, const SnapshotFile *now,
                  const TextList *ignored_changes);
void carrier_close(Carrier *carrier);

/* Why the test must run, in words that live as long as the carrier; or NULL. */
const char *carrier_judge(Carrier *carrier, const TestFile *test);
/* For the test that was just judged to stay: gives it the counts, objects and programs that it
 * would have in the present build. */
void carrier_move(Carrier *carrier, TestFile *test, Arena *arena);

#endif
