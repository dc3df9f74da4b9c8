/* File names in the headers of a diff. */
#ifndef COVLAP_READ_PATCH_FILE_NAME_H
#define COVLAP_READ_PATCH_FILE_NAME_H

#include "base/buffer.h"

/* Takes what follows "--- ", "+++ " or "rename to ": a name, perhaps quoted as in C, and perhaps
 * followed by a date. Replaces the buffer's contents with the name. False if it is malformed. */
bool patch_file_name(Str field, Buffer *name);

#endif
