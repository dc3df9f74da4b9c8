/* Finds the source files that sampled frames name. Profiles often have only base names, or the
 * paths of the machine that built the program. */
#ifndef COVLAP_MERGE_JOIN_PLACES_H
#define COVLAP_MERGE_JOIN_PLACES_H

#include "merge/join/candidates.h"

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

/* `matched` is what the frame's function matched; it may be zeroed. */
Place place_find(PlaceFinder *finder, SourcePosition position, Candidate matched);

/* Whether the line lies between the function's start and its end, or else the next start. */
bool function_holds_line(Candidate candidate, uint32_t line);
/* The one function that holds the place; zeroed if there is none, or if instances share it. */
Candidate place_function(const PlaceFinder *finder, Place place);

#endif
