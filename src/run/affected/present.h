/* The snapshot of the run under way. Its name is a hash of what stat says about its files, so a run
 * that finds nothing changed reads none of them. */
#ifndef COVLAP_RUN_AFFECTED_PRESENT_H
#define COVLAP_RUN_AFFECTED_PRESENT_H

#include "run/affected/snapshot_file.h"
#include "run/job.h"

/* Set the first two, which differ only in a dry run. */
typedef struct {
    const char *output, *stored;
    bool recorded, loaded;
    Str state; /* the snapshot's name; empty outside git */
    SnapshotFile file, earlier;
    Arena arena;
} Present;

/* Takes the snapshot, unless that was done. Without a suite, the command tells which build it is.
 */
void present_record(Present *present, const Job *job, Str command);
/* For a member of a suite, which took it. */
void present_adopt(Present *present, const char *state);
/* NULL if it could not be stored. */
const SnapshotFile *present_snapshot(Present *present);
bool present_read_earlier(const Present *present, Str state, SnapshotFile *file);
void present_free(Present *present);

#endif
