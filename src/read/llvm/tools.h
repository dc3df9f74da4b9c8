/* Coverage from llvm-profdata and llvm-cov, for versions and systems that covlap does not know. */
#ifndef COVLAP_READ_LLVM_TOOLS_H
#define COVLAP_READ_LLVM_TOOLS_H

#include "read/reader.h"

/* There is at least one program. */
bool llvm_tools_read_files(Reading *reading, const TextList *profiles, const TextList *programs,
                           Error *error);
/* The same for the bytes of the reading's own input. */
bool llvm_tools_read_bytes(Reading *reading, Str bytes, const TextList *programs, Error *error);

#endif
