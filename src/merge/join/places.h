/* Finds the source files that sampled frames name. Profiles often have only base names, or the
 * paths of the machine that built the program. */
#ifndef COVLAP_MERGE_JOIN_PLACES_H
#define COVLAP_MERGE_JOIN_PLACES_H

#include "model/profile_join.h"

typedef struct {
    const Name *path; /* resolved; NULL if the place is unknown */
    uint32_t line;
} Place;

typedef struct PlaceFinder PlaceFinder;

/* With coverage, only its files are found. The dataset is borrowed. */
PlaceFinder *place_finder_new(const Dataset *dataset);
void place_finder_free(PlaceFinder *finder);

/* Whether the path that a frame gives can mean this file. */
bool place_may_be_in(PlaceFinder *finder, const Name *spelled, const FileCoverage *file);

/* `share` is that of the frame's function, or NULL. */
Place place_find(PlaceFinder *finder, SourcePosition position, const FunctionShare *share);

#endif
