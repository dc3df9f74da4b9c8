/* Portable paths, which name a file alike in every checkout: from the root, or after "<build>/" if
 * the build lies outside it. Any other file keeps its absolute path. */
#ifndef COVLAP_RUN_AFFECTED_PLACES_H
#define COVLAP_RUN_AFFECTED_PLACES_H

#include "analyze/affected/snapshot.h"

/* Both are absolute, without links, and followed by a NUL. The build is empty if it is unknown. */
typedef struct {
    Str root, build;
} Places;

Str portable_path(const Places *places, Str absolute, Arena *arena);
Str absolute_path(const Places *places, Str portable, Arena *arena);

/* Appends the text with each mention of the root or the build replaced by a fixed word. */
void add_portable_text(Buffer *out, const Places *places, Str text);

/* The same text as it would be in other places. */
Str relocated_text(const Places *from, const Places *to, Str text, Arena *arena);

/* Remembers the ids of paths as tools spell them. Start one as (FileIdCache){places}. */
typedef struct {
    const Places *places;
    Map by_spelling;
    FileIds ids;
} FileIdCache;

/* Resolves links, as far as the file is there. */
FileId file_id_of(FileIdCache *cache, Str absolute);
void file_id_cache_free(FileIdCache *cache);

#endif
