/* Finds the gaps of a project: in flow graphs where there are any, and else from the records. */
#ifndef COVLAP_ANALYZE_GAPS_FIND_H
#define COVLAP_ANALYZE_GAPS_FIND_H

#include "base/parallel.h"
#include "model/gap.h"
#include "source/tokens.h"

typedef struct {
    const Coverage *coverage;
    SourceProvider sources;
    Workers workers;
    NamePool *names;
    Str root;
} GapSearch;

/* One file, when its gaps are final, but for the guards of macros that never ran. The gaps move
 * later, and the text and tokens do not last. */
typedef struct {
    const FileCoverage *coverage;
    size_t index;             /* among the coverage's files */
    const SourceText *source; /* empty if it is not found */
    const FileTokens *tokens;
    Gap *gaps;
    size_t count;
    Arena *arena; /* this thread's; it lasts as long as the gaps */
} FileGaps;

/* Is called once for every file, by several threads at a time. */
typedef struct {
    void (*visit)(void *context, const FileGaps *file);
    void *context;
} GapVisitor;

/* Fills two empty vectors. Every uncovered line is in exactly one gap. Gaps are in order of file,
 * and within a file in the order that the visitor saw. */
void gaps_find(const GapSearch *search, GapVisitor visitor, Gaps *found, Arenas *arenas);

#endif
