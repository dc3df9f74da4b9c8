/* Where in the source a sampled frame or function lies. Profiles often have only base names, or the
 * paths of the machine that built the program. */
#ifndef COVLAP_MERGE_JOIN_PLACES_H
#define COVLAP_MERGE_JOIN_PLACES_H

#include "merge/join/candidates.h"

typedef struct PlaceFinder PlaceFinder;

/* With coverage, only its files are found. It is borrowed. */
PlaceFinder *place_finder_new(const Coverage *coverage, SourceProvider sources);
void place_finder_free(PlaceFinder *finder);

/* Whether the path that a frame gives can mean this file. */
bool place_may_be_in(PlaceFinder *finder, const Name *spelled, const FileCoverage *file);

/* Empty if the file cannot be read. It is valid until the next call. */
const SourceText *place_text(PlaceFinder *finder, const Name *path);

/* A function of the profile with all its frames, which are ordered by file and line. */
typedef struct {
    const ProfileFunction *function;
    const ProfileFrame *frames;
    size_t frame_count;
} SampledFunction;

/* Moves on to the next function of the profile. Start with a zeroed one. */
bool next_sampled_function(const Profile *profile, SampledFunction *sampled);

/* Sets the place of the function in `match`, and one in `places` for each frame. `matched` is what
 * the function matched; it may be zeroed. */
void place_function(PlaceFinder *finder, SampledFunction sampled, Candidate matched,
                    FunctionMatch *match, Place *places);

/* Whether the line lies between the function's start and its end, or else the next start. */
bool function_holds_line(Candidate candidate, uint32_t line);
/* The one function that holds the place; zeroed if there is none, or if instances share it. */
Candidate function_at_place(const PlaceFinder *finder, Place place);
/* The one function that starts there, likewise. */
Candidate function_defined_at(PlaceFinder *finder, SourcePosition definition);

#endif
