/* What --since asks git, in the repository that holds the root. */
#ifndef COVLAP_CLI_STEPS_GIT_H
#define COVLAP_CLI_STEPS_GIT_H

#include "cli/run.h"
#include "model/coverage.h"
#include "model/patch.h"

/* The top of the work tree, spelled as the root is. NULL on failure. */
const Name *git_top_folder(Run *run);
/* The change from a revision to the work tree. "REV..." starts from the merge base with HEAD. */
bool git_read_diff(Run *run, const char *revision, Patch *patch);
/* Raises a notice for measured files that git does not track, since no diff shows them. */
bool git_note_untracked(Run *run, const Coverage *coverage);

#endif
