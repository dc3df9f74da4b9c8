/* Finds the file under some folders whose path ends most like a given one. The folders are walked
 * when first needed. Any thread may search. */
#ifndef COVLAP_MERGE_SUFFIX_INDEX_H
#define COVLAP_MERGE_SUFFIX_INDEX_H

#include "base/name.h"

typedef struct SuffixIndex SuffixIndex;

typedef struct {
    const Name *path; /* NULL: none */
    bool ambiguous;   /* another fits as well */
} SuffixMatch;

/* The array is borrowed. */
SuffixIndex *suffix_index_new(NamePool *names, const Name *const *folders, size_t count);
void suffix_index_free(SuffixIndex *index);

/* A shared base name alone is enough only with `trusted`, or if nothing speaks against it: the path
 * is a bare name, or the file lies right in one of the folders. Letter case is ignored if more of
 * the path fits that way, since Windows tools write it as they like. */
SuffixMatch suffix_index_find(SuffixIndex *index, Str path, bool trusted);

#endif
