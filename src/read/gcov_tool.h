/* Compiler data of a version that the native reader does not know, through that compiler's gcov. */
#ifndef COVLAP_READ_GCOV_TOOL_H
#define COVLAP_READ_GCOV_TOOL_H

#include "read/reader.h"

/* Runs ReadOptions.gcov_tool on one pair, which may lie in different folders. `data_path` is NULL
 * if the object never ran. It does not touch reading->input. */
bool gcov_tool_read(Reading *reading, const char *notes_path, const char *data_path, Error *error);

#endif
