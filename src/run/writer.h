/* Writes the files that read/test_data/format.c reads. */
#ifndef COVLAP_RUN_WRITER_H
#define COVLAP_RUN_WRITER_H

#include "read/test_data/format.h"

/* Replaces the file in one step. It masks nothing and keeps no copies: see store_put. */
bool test_file_write(const char *path, const TestFile *file, Error *error);

#endif
