/* Ties the mentions in outlines to the functions that they mean. Where several may be meant, it
 * says so and picks none. */
#ifndef COVLAP_ANALYZE_CAUSES_LINKS_H
#define COVLAP_ANALYZE_CAUSES_LINKS_H

#include "base/parallel.h"
#include "model/cause.h"
#include "source/outline.h"

typedef struct {
    uint32_t unit, callable; /* what is named */
    uint32_t line;
    uint32_t record, gap; /* as in Mention */
    Naming naming;
} Link;

/* One source file. */
typedef struct {
    const Name *path;
    Outline outline;
    VECTOR(Link) links; /* from this file */
    size_t gap_count;
} Unit;

typedef VECTOR(Unit) Units;

/* Appends the headers that the units include and that lie near them. They have no code of their
 * own in the coverage, but they declare classes and macros. */
void units_add_headers(Units *units, SourceProvider sources, NamePool *names, Workers workers);
void units_link(Units *units, Workers workers);
void units_free(Units *units);

#endif
