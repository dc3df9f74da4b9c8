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
    bool wanted;         /* its notes are read even if no counters go with them */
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
bool is_compiler_notes(Str path);

/* Returns whether the file is notes. Without an operand, only `wanted` ones count by themselves. */
bool pairing_add(Pairing *pairing, Str path, const Name *operand, bool wanted);
/* Also adds the other half, if it lies beside the file. */
void pairing_add_with_partner(Pairing *pairing, Str path, const Name *operand);
/* Under -fprofile-dir, GCC puts the object's whole path in the name, with # for / and ^ for .. */
Str counters_unmangled(Buffer *out, Str stem);
/* The word that both files of a pair share, in every version; 0 if it cannot be read. */
uint32_t compiler_data_stamp(const char *path);
/* Appends the pairs that an operand led to, and frees the pairing. */
void pairing_finish(Pairing *pairing, FoundInputs *found);

#endif
