/* Reads what another program prints, as part of a reading. */
#ifndef COVLAP_READ_TOOL_OUTPUT_H
#define COVLAP_READ_TOOL_OUTPUT_H

#include "base/child.h"
#include "read/reader.h"

/* Reads `input` in `format`, into the reading's sink. */
bool read_nested(const Reading *reading, const InputFormat *format, Input *input, Error *error);
/* The same for a child's output. Both finish the child, and fail at once if it is NULL. */
bool tool_output_read(const Reading *reading, const InputFormat *format, Child *child, Error *error);
/* Also says whether `wanted` was among the output, if `seen` is not NULL. */
bool tool_output_search(Child *child, Str wanted, bool *seen, Error *error);

#endif
