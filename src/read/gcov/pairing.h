/* Finds the notes (.gcno) that each counter file (.gcda) belongs to: beside it, or wherever
 * GCOV_PREFIX left them. Several runs may each have a counter file for the same notes. */
#ifndef COVLAP_READ_GCOV_PAIRING_H
#define COVLAP_READ_GCOV_PAIRING_H

#include "base/buffer.h"
#include "base/map.h"
#include "read/discover.h"

typedef struct {
    const Name *stem; /* absolute, without the suffix */
    const Name *notes, *counters;
    const Name *operand; /* that led to it; NULL if only --object-dir did */
    size_t namesake;     /* the previous notes with this base name, or MAP_ABSENT */
    bool paired;
} ObjectFiles;

/* Start one as (Pairing){.discovery = ...}. */
typedef struct {
    const Discovery *discovery;
    VECTOR(ObjectFiles) objects;
    Map by_stem;
    char *current_folder;
} Pairing;

/* By its suffix. */
bool is_compiler_data(Str path);

/* Returns whether the file is notes. */
bool pairing_add(Pairing *pairing, Str path, const Name *operand);
/* Also adds the other half, if it lies beside the file. */
void pairing_add_with_partner(Pairing *pairing, Str path, const Name *operand);
/* Appends the pairs that an operand led to, and frees the pairing. */
void pairing_finish(Pairing *pairing, FoundInputs *found);

#endif
