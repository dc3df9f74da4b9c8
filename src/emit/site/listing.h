/* Source lines with their counts, as line.html shows them on source pages and in excerpts. */
#ifndef COVLAP_EMIT_SITE_LISTING_H
#define COVLAP_EMIT_SITE_LISTING_H

#include "emit/template/value.h"
#include "model/coverage.h"
#include "model/source.h"

typedef enum { LINE_PLAIN, LINE_HIT, LINE_PARTLY, LINE_MISSED, LINE_EXCLUDED } LineStatus;

typedef struct {
    uint32_t number;
    LineStatus status;
    bool jump;   /* the number does not follow that of the line before */
    bool linked; /* it holds a link to itself */
    bool marked, side, counted, has_unrun_part;
    uint64_t count;
    Str state;        /* the status, as listing_state gives it */
    Str code;         /* markup */
    Structs decision; /* none, or one: the line's branches and conditions */
    Value *remarks;   /* what features say about it; may be NULL */
} ListedLine;

extern const Shape listed_line_shape;

/* The status as templates know it: "hit", "part", "miss", "excluded" or nothing. */
Str listing_state(LineStatus status);

/* Fills in the status and count of lines in ascending order, and the decision if the file's
 * `source` is given, be it empty. */
void listing_add_counts(Arena *arena, const FileCoverage *file, ListedLine *lines, size_t count,
                        const SourceText *source);

#endif
