/* The folder of stored tests, for those who write to it. Many processes may do so at once. */
#ifndef COVLAP_RUN_STORE_H
#define COVLAP_RUN_STORE_H

#include "base/map.h"
#include "base/name.h"
#include "read/test_data/copies.h"
#include "read/test_data/format.h"

/* Start one as (Store){.folder = ...}. It looks at each object, program and source once, so it
 * must not outlive a rebuild. One thread at a time. */
typedef struct {
    const char *folder;
    Str host;
    NamePool *names;
    VECTOR(LatestCopy) copies;
    Map copy_by_original;
    VECTOR(uint64_t) fingerprints;
    Map fingerprint_by_source;
    bool replaced_copies; /* so some may no longer be needed */
    Arena arena;
} Store;

/* Writes a test that is masked already, in place of the one with its name and key. It copies the
 * notes and programs that the test lists, and fills in the host, the ids of those copies, and any
 * stamp that is 0. */
bool store_put(Store *store, TestFile *file, Error *error);
void store_close(Store *store);

/* Calls `visit` for each test and suite record directly in the folder, if there is one. False
 * if one could not be read. */
typedef void StoredVisit(void *context, const char *path, TestFile *file);
bool store_each(const char *folder, StoredVisit *visit, void *context);

/* Deletes the copies that no test refers to, and their folder if that empties it. */
void store_sweep(const char *folder);

#endif
