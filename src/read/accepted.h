/* Reads a file of accepted gaps. */
#ifndef COVLAP_READ_ACCEPTED_H
#define COVLAP_READ_ACCEPTED_H

#include "base/input.h"
#include "model/accepted.h"

/* Adds to `accepted`, which the caller frees whatever the result. A repeated id keeps its first
 * reason. An empty file accepts nothing. */
bool accepted_read(Input *input, Accepted *accepted, Error *error);

#endif
