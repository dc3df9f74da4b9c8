/* Unified diffs, as git, diff -u, Mercurial and Subversion write them. A series from
 * git format-patch is read as one change. */
#ifndef COVLAP_READ_PATCH_PATCH_READER_H
#define COVLAP_READ_PATCH_PATCH_READER_H

#include "base/input.h"
#include "base/notice.h"
#include "model/patch.h"

extern const NoticeKind empty_patch_notice;

/* An empty input changes nothing. On failure the patch is left empty. */
bool patch_read(Input *input, NamePool *names, Notices *notices, Patch *patch, Error *error);

#endif
