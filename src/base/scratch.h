/* A private folder under $TMPDIR, for files that other programs need or leave. */
#ifndef COVLAP_BASE_SCRATCH_H
#define COVLAP_BASE_SCRATCH_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *folder; /* absolute */
    struct Leftover *leftover;
    Arena arena;
} Scratch;

/* On failure there is nothing to close. */
bool scratch_open(Scratch *scratch, Error *error);
/* The path of a file directly in the folder, valid until it is closed. */
const char *scratch_path(Scratch *scratch, const char *name);
/* Deletes the folder with its files. */
void scratch_close(Scratch *scratch);

#endif
