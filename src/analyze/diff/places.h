/* Where the entries of a comparison are in the source. */
#ifndef COVLAP_ANALYZE_DIFF_PLACES_H
#define COVLAP_ANALYZE_DIFF_PLACES_H

#include "analyze/diff/diff.h"
#include "model/profile_join.h"

typedef struct {
    const Name *file; /* NULL: unknown. Resolved, or as a profile spells it */
    uint32_t line;
    const Name *sampled; /* the function that a profile puts there; NULL if the file is resolved */
} DiffPlace;

typedef struct {
    DiffPlace place;
    size_t origin;  /* numbers the calls that add places */
    bool ambiguous; /* its origin has this key in several files */
} KnownPlace;

/* A zeroed one is empty. The first origin that knows a symbol or a line decides. */
typedef struct {
    VECTOR(KnownPlace) known;
    Map by_key;
    size_t origins;
} DiffPlaces;

/* From a profile's matches to coverage, and from the source lines of its own frames. */
void diff_places_add_join(DiffPlaces *places, const Diff *diff, const ProfileJoin *join);
void diff_places_add_frames(DiffPlaces *places, const Diff *diff, const Profile *profile);

DiffPlace diff_place_of_symbol(const DiffPlaces *places, const Name *symbol);
DiffPlace diff_place_of_entry(const DiffPlaces *places, const DiffEntry *entry);
void diff_places_free(DiffPlaces *places);

#endif
