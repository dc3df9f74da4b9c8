/* Source lines with their counts, as line.html shows them on source pages and in excerpts. */
#ifndef COVLAP_EMIT_SITE_LISTING_H
#define COVLAP_EMIT_SITE_LISTING_H

#include "emit/site/syntax.h"
#include "emit/template/value.h"
#include "model/coverage.h"
#include "model/source.h"

typedef enum { LINE_PLAIN, LINE_HIT, LINE_PARTLY, LINE_MISSED, LINE_EXCLUDED } LineStatus;

typedef struct {
    uint32_t number;
    LineStatus status;
    bool jump;   /* the number does not follow that of the line before */
    bool linked; /* it holds a link to itself */
    bool marked, side, counted;
    uint64_t count;
    Str state;        /* the status, as listing_state gives it */
    Str code;         /* markup */
    Structs decision; /* none, or one: the line's branches and conditions */
    Value *remarks;   /* what features say about it; may be NULL */
} ListedLine;

extern const Shape listed_line_shape;

/* The status as templates know it: "hit", "part", "miss", "excluded" or nothing. */
Str listing_state(LineStatus status);

/* Goes down one file's lines. It borrows the first three. */
typedef struct {
    const FileCoverage *file;
    const LineSpans *unrun;
    const SourceText *source; /* may be empty; NULL: no decisions are wanted */
    size_t line, branch, condition, function, span; /* the first of each that lies ahead */
    uint32_t called_line, uncalled_until;
} Listing;

/* `file` is NULL for one without coverage. */
Listing listing_start(const FileCoverage *file, const LineSpans *unrun, const SourceText *source,
                      uint32_t first_line);
/* Fills in the status, count and decision of the next lines, which have their numbers. */
void listing_add_counts(Listing *listing, Arena *arena, ListedLine *lines, size_t count);
/* Passes the lines up to `last`. Gives the number and status of the first of the worst among them;
 * LINE_PLAIN if none has a record. */
ListedLine listing_worst(Listing *listing, uint32_t last);
/* Gives the next lines their numbers, and their code, which lies in the highlighter's `out`. */
void listing_add_code(Highlighter *highlighter, ListedLine *lines, uint32_t count);

#endif
