/* Joins the commits of a series, oldest first, into one patch. A plain diff is one commit. */
#ifndef COVLAP_READ_PATCH_SERIES_H
#define COVLAP_READ_PATCH_SERIES_H

#include "base/map.h"
#include "model/patch.h"

/* A zeroed one is empty. */
typedef struct {
    Patch whole, commit;
    Map whole_by_path, commit_by_path; /* by new path */
} PatchSeries;

/* Takes the file's edits, even when it fails because the commit already has a file of that name. */
bool series_add_file(PatchSeries *series, FilePatch *file);
void series_end_commit(PatchSeries *series);
/* Ends the last commit, frees the series, and gives the whole change. */
Patch series_finish(PatchSeries *series);

#endif
