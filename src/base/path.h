/* Paths as text. Nothing here touches the disk. */
#ifndef COVLAP_BASE_PATH_H
#define COVLAP_BASE_PATH_H

#include "base/buffer.h"

/* Starts with a slash, a backslash or a drive letter. */
bool path_is_absolute(Str path);

/* Replaces the buffer's contents with `path`, taken from `folder` if it is relative (`folder` may
 * be empty), without `./`, `//`, `dir/..` and Windows separators. A NUL follows the result. Neither
 * argument may lie in the buffer. */
Str path_normalise(Buffer *out, Str folder, Str path);

/* The rest take normalised paths. The folder of a bare name is empty. */
Str path_base_name(Str path);
Str path_folder(Str path);
/* Whether `path` is `folder` or lies below it; if so, `rest` (may be NULL) is what follows. */
bool path_is_within(Str path, Str folder, Str *rest);
/* Whether the last components of `path` are all those of `ending`. */
bool path_ends_in(Str path, Str ending);
/* Cuts the components that both paths end in off both, and counts them. */
size_t path_strip_shared_suffix(Str *a, Str *b);

#endif
