/* Whether what a stored test ran is still what the sources and the build are. */
#ifndef COVLAP_READ_TEST_DATA_FRESHNESS_H
#define COVLAP_READ_TEST_DATA_FRESHNESS_H

#include <pthread.h>

#include "base/map.h"
#include "read/reader.h"

/* The notes or the program that a test ran with. */
typedef struct {
    const Name *original; /* where the compiler put it */
    const Name *copy;
    const Name *edited; /* a source that is no longer as it was built; usually NULL */
    bool rebuilt;       /* since, from other sources */
} Built;

/* It remembers its answers. Start with the lock alone. Any thread may ask. */
typedef struct {
    pthread_mutex_t lock;
    VECTOR(Built) answers;
    Map by_copy;
    VECTOR(uint64_t) fingerprints;
    Map by_source;
} Freshness;

/* `folder` holds the test, and `id` is its copy's. */
Built freshness_check(Freshness *freshness, const Reading *reading, Str folder, Str host,
                      Str original, uint64_t id);
void freshness_free(Freshness *freshness);

#endif
