/* What covlap asks git. No setting or attribute of the user's changes the answers. */
#ifndef COVLAP_READ_GIT_H
#define COVLAP_READ_GIT_H

#include "base/child.h"
#include "base/notice.h"
#include "model/coverage.h"
#include "model/patch.h"

typedef struct {
    const Name *top;    /* of the work tree, spelled as the folder that it was opened from is */
    const char *remedy; /* for when there is no git */
    bool nested;        /* a submodule, to which the GIT_DIR of a hook does not apply */
    NamePool *names;
    Notices *notices;
} Repository;

/* Finds the work tree that holds `folder`, which is absolute. Fill in `remedy`, `names` and
 * `notices` first. There is nothing to free. */
bool git_open(Repository *repository, const Name *folder, Error *error);
/* Runs git at the top. `arguments` starts with git's command and ends in NULL. */
Child *git_start(const Repository *repository, const char *const *arguments, Error *error);
/* The same, appending all that it prints. */
bool git_collect(const Repository *repository, const char *const *arguments, Buffer *out,
                 Error *error);

/* The change from a revision to the work tree, submodules included, with the files that git does
 * not track. "REV..." starts from a merge base with HEAD. It fails on a submodule that lacks its
 * earlier commit only if that holds a file of `measured`. Free the patch whatever the result. */
bool git_read_change(const Repository *repository, const char *revision, const Coverage *measured,
                     Patch *patch, Error *error);

#endif
