/* Runs git blame on every file of the coverage. */
#ifndef COVLAP_READ_BLAME_H
#define COVLAP_READ_BLAME_H

#include "base/parallel.h"
#include "model/blame.h"
#include "read/git.h"

/* Fills `files` of a blame that has the rest. Free it whatever the result. */
bool blame_read(Blame *blame, const Repository *repository, Workers workers, Error *error);

#endif
