/* Where the functions of a comparison are in the source. */
#ifndef COVLAP_EMIT_PAGES_DIFF_LINKS_H
#define COVLAP_EMIT_PAGES_DIFF_LINKS_H

#include "analyze/diff/diff.h"
#include "emit/site/site.h"
#include "model/profile_join.h"

typedef struct {
    const Name *file; /* as its origin spells it */
    uint32_t line;
    size_t origin;  /* numbers the calls that add places */
    bool resolved;  /* `file` is a resolved path */
    bool ambiguous; /* its origin has this name in several files */
} SymbolPlace;

/* Set the first two fields. The first origin that knows a symbol decides. */
typedef struct {
    Site *site;
    SourceProvider sources;
    VECTOR(SymbolPlace) places;
    Map by_symbol;
    size_t origins;
} DiffLinks;

/* From a profile's matches to coverage, and from the source lines of its own frames. */
void diff_links_add_join(DiffLinks *links, const Diff *diff, const ProfileJoin *join);
void diff_links_add_frames(DiffLinks *links, const Diff *diff, const Profile *profile);

/* Both give the source file a page if it has none. Empty if the source is not found. */
Str diff_symbol_url(DiffLinks *links, const Name *symbol);
Str diff_entry_url(DiffLinks *links, const DiffEntry *entry);
void diff_links_free(DiffLinks *links);

#endif
