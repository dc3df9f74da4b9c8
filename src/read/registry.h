/* Tells input formats apart. */
#ifndef COVLAP_READ_REGISTRY_H
#define COVLAP_READ_REGISTRY_H

#include "base/buffer.h"
#include "read/reader.h"

/* Each gives NULL if there is none. */
const InputFormat *input_format_at(size_t index);
const InputFormat *input_format_named(Str name);
const InputFormat *input_format_of(Str head);

/* Whether a folder search picks up a file of this name. */
bool input_suffix_is_searched(Str path);

/* Append a list for a message. */
void input_formats_list_names(Buffer *out);
void input_formats_list_suffixes(Buffer *out);

#endif
