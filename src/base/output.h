/* Writing that never leaves half a file: the bytes go to a temporary file beside the target, which
 * then replaces it. Standard output (NULL or "-"), pipes and devices are written directly. */
#ifndef COVLAP_BASE_OUTPUT_H
#define COVLAP_BASE_OUTPUT_H

#include "base/error.h"
#include "base/str.h"

typedef struct Output Output;

/* Makes missing parent folders. */
Output *output_open(const char *path, Error *error);
bool output_write(Output *output, Str bytes, Error *error);
/* Ends the writing, and leaves the target as it is until output_close. Several outputs can so be
 * replaced together. */
bool output_finish(Output *output, Error *error);
/* Frees the output. With `keep` false the target stays as it was, and the result is false with
 * `error` untouched: `return output_close(output, ok, error);`. */
bool output_close(Output *output, bool keep, Error *error);

/* The three steps in one. */
bool output_replace(const char *path, Str bytes, Error *error);

/* All the bytes, or false with errno set. */
bool write_fully(int descriptor, Str bytes);

#endif
