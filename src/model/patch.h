/* What a unified diff says about line numbers. Its text is not kept. */
#ifndef COVLAP_MODEL_PATCH_H
#define COVLAP_MODEL_PATCH_H

#include "base/name.h"
#include "base/vector.h"

/* `removed` lines from `old_line` on give way to `added` lines from `new_line` on. Either count may
 * be 0, and the line is then the one that follows the edit. */
typedef struct {
    uint32_t old_line, removed;
    uint32_t new_line, added;
    uint64_t text_hash; /* patch_line_hash of the first added line; 0: unknown */
} Edit;

typedef VECTOR(Edit) Edits;

typedef struct {
    const Name *old_path; /* normalised; NULL for a new file */
    const Name *new_path; /* NULL for a deleted file */
    /* The paths are as they were typed to diff, so their leading folders may be anything. Otherwise
     * they are git's: from the top of the repository, without a/ and b/. */
    bool typed_paths;
    bool copied; /* the old file is still there */
    Edits edits; /* ordered and disjoint; none for a plain rename */
} FilePatch;

/* A file that may have changed, and that no diff shows. */
typedef struct {
    const Name *path; /* from the top of the repository */
    bool tracked;     /* git knows it, but was told not to look at it */
} UnseenFile;

/* No two files share a new path. Binary and empty files are left out unless they were renamed.
 * A zeroed patch changes nothing. */
typedef struct {
    VECTOR(FilePatch) files;
    VECTOR(UnseenFile) unseen; /* only from git itself */
} Patch;

/* Where an old line is now, or 0 if it was removed. `file` may be NULL, for an untouched file. */
uint32_t patch_new_line(const FilePatch *file, uint32_t old_line);
/* Whether any new line from `first` to `last` was added. `file` may be NULL. */
bool patch_adds(const FilePatch *file, uint32_t first, uint32_t last);
/* Makes `edits` lead to where `later`, which starts from their result, ends. */
void edits_compose(Edits *edits, const Edits *later);
/* It ignores what editors and checkouts change: outer white space and a byte-order mark. */
uint64_t patch_line_hash(Str line);
void patch_free(Patch *patch);

#endif
