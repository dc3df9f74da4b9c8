/* Snapshots in the folder of stored tests. One is a cache: if it is missing, damaged or of another
 * version, the tests that name it run again. */
#ifndef COVLAP_RUN_AFFECTED_SNAPSHOT_FILE_H
#define COVLAP_RUN_AFFECTED_SNAPSHOT_FILE_H

#include "base/error.h"
#include "run/affected/places.h"

/* A zeroed one is empty. */
typedef struct {
    Snapshot snapshot;
    Places places;
    Buffer bytes; /* that the entries borrow from */
} SnapshotFile;

/* It leaves an empty one if it fails. */
bool snapshot_file_read(SnapshotFile *file, const char *path);
bool snapshot_file_write(const SnapshotFile *file, const char *path, Error *error);
void snapshot_file_free(SnapshotFile *file);

#endif
