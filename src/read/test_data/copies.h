/* What a folder of stored tests keeps of the build, so that it can be read without it.
 *
 * A copy is of one object's notes or of one program's coverage mapping. Its id is a hash of its
 * bytes and of its sources' fingerprints, so it never changes, and a rebuild adds another. */
#ifndef COVLAP_READ_TEST_DATA_COPIES_H
#define COVLAP_READ_TEST_DATA_COPIES_H

#include "base/buffer.h"

#define COPY_SUFFIX ".copy"
/* Beside each copy: a line "FINGERPRINT PATH" for each source, as it was when it was built. */
#define SOURCES_SUFFIX ".sources"
/* For each host and original: which copy is of its latest build. */
#define LATEST_SUFFIX ".latest"
/* What a test's `state` names: run/affected/snapshot_file.h. */
#define SNAPSHOT_SUFFIX ".snapshot"

/* These replace the buffer's contents. `original` is the absolute path of the notes or program. */
const char *copy_path(Buffer *out, Str folder, Str original, uint64_t id, const char *suffix);
/* It names the latest copy's record, and in version 1 the one copy. */
uint64_t original_key(Str host, Str original);

typedef struct {
    uint64_t id;
    uint64_t sources;        /* a hash of the list of sources */
    uint64_t modified, size; /* of the original */
    uint64_t stamp;          /* of notes */
} LatestCopy;

bool latest_copy_read(const char *path, LatestCopy *latest);
void latest_copy_format(Buffer *out, const LatestCopy *latest);

/* A hash of the file's bytes; 0 if it cannot be read. */
uint64_t source_fingerprint(const char *path);
/* Takes a line off a list of sources. */
bool sources_next(Str *rest, uint64_t *fingerprint, Str *path);

#endif
