/* One hunk: "@@ -OLD[,COUNT] +NEW[,COUNT] @@", and then lines that start with a space, - or +. */
#ifndef COVLAP_READ_PATCH_HUNK_H
#define COVLAP_READ_PATCH_HUNK_H

#include "base/input.h"
#include "model/patch.h"

/* `header` is the line that was read last. Reads as many lines as it counts, and adds their edits
 * to those of the file's earlier hunks. */
bool hunk_read(Input *input, Str header, Edits *edits, Error *error);

#endif
