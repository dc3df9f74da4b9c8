/* Reads what another program prints, as part of a reading. */
#ifndef COVLAP_READ_TOOL_OUTPUT_H
#define COVLAP_READ_TOOL_OUTPUT_H

#include "base/buffer.h"
#include "base/child.h"
#include "read/reader.h"

extern const NoticeKind mismatched_counters_notice;

/* Reads `input` in `format`, into the reading's sink. */
bool read_nested(const Reading *reading, const InputFormat *format, Input *input, Error *error);
/* The same for a child's output. This and the next finish the child, and fail if it is NULL. */
bool tool_output_read(const Reading *reading, const InputFormat *format, Child *child,
                      Error *error);
/* Appends the output to `text`, unless that is NULL. */
bool tool_output_collect(Child *child, Buffer *text, Error *error);

#endif
