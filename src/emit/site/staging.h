/* Replaces a site in a folder. The new files are written to a hidden folder inside it, and move
 * into place only once all are whole. A manifest lists what covlap wrote, and nothing else is ever
 * deleted. A second run into the same folder waits for the first. */
#ifndef COVLAP_EMIT_SITE_STAGING_H
#define COVLAP_EMIT_SITE_STAGING_H

#include "base/error.h"
#include "base/str.h"

/* The only sub-folder of a site. */
#define PAGES_FOLDER "files"

typedef struct Staging Staging;

/* Whether a file's own name may hold the byte. */
bool staging_allows_byte(char byte);

/* Without `overwrite`, it refuses to replace a file that covlap did not write. */
Staging *staging_open(const char *folder, bool overwrite, Error *error);
/* Whether the file is a page of covlap's, by its text. */
bool is_own_page(const char *path);
/* `name` is "NAME" or PAGES_FOLDER "/NAME". Any thread may call it. */
bool staging_add(Staging *staging, Str name, Str bytes, Error *error);

/* The same in pieces. */
typedef struct {
    const Staging *staging;
    const char *name;
    int descriptor;
} StagedFile;

bool staged_file_open(StagedFile *file, Staging *staging, Str name, Error *error);
/* Takes the StagedFile. */
bool staged_file_write(void *file, Str bytes, Error *error);
/* With `ok` false, the result is false with `error` untouched. */
bool staged_file_close(const StagedFile *file, bool ok, Error *error);

/* Frees the staging. With `keep` false the folder stays as it was, and the result is false with
 * `error` untouched. */
bool staging_close(Staging *staging, bool keep, Error *error);

#endif
