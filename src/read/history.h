/* The file of --history. */
#ifndef COVLAP_READ_HISTORY_H
#define COVLAP_READ_HISTORY_H

#include "base/input.h"
#include "model/history.h"

/* Appends the file's runs; an empty input has none. The caller frees the history either way. */
bool history_read(Input *input, History *history, Error *error);

#endif
