/* Where the entries of a comparison are in the source, as the joins of its runs have it. */
#ifndef COVLAP_ANALYZE_DIFF_PLACES_H
#define COVLAP_ANALYZE_DIFF_PLACES_H

#include "analyze/diff/diff.h"
#include "model/profile_join.h"

typedef struct {
    Place place;
    size_t run;     /* numbers the joins */
    bool ambiguous; /* that run has this key in several files */
} KnownPlace;

/* One function of one run, as that run's own pages would show it. */
typedef struct {
    Str name;
    Place place;
} RunFunction;

/* A zeroed one is empty. The first run that knows a symbol, or a line, decides. */
typedef struct {
    VECTOR(KnownPlace) known;
    Map by_symbol, by_line;
    size_t runs;
    Map functions_by_profile; /* to where its functions start in `functions` */
    VECTOR(RunFunction) functions;
    Arena names;
} DiffPlaces;

void diff_places_add(DiffPlaces *places, const Diff *diff, const ProfileJoin *join);
Place diff_place_of_symbol(const DiffPlaces *places, const Name *symbol);
/* NULL for PROFILE_NONE. */
const RunFunction *diff_run_function(const DiffPlaces *places, const Profile *profile,
                                     uint32_t function);
Place diff_place_of_entry(const DiffPlaces *places, const DiffEntry *entry);
void diff_places_free(DiffPlaces *places);

#endif
