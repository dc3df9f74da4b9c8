/* What the sources say of a project: what they declare, and where they name each function. */
#ifndef COVLAP_ANALYZE_CAUSES_PROJECT_H
#define COVLAP_ANALYZE_CAUSES_PROJECT_H

#include "base/chains.h"
#include "model/cause.h"
#include "source/outline.h"

/* A mention, tied to one function that it means or may mean. */
typedef struct {
    uint32_t unit, callable; /* what is named */
    uint32_t line;
    uint32_t record, gap; /* as in Mention */
    Naming naming;
} Link;

/* A use of a macro that sets a member of one of its arguments. */
typedef struct {
    Word macro;
    uint32_t line;
} SetterUse;

/* One source file. */
typedef struct {
    const Name *path;
    Str name;                 /* to show */
    const FileCoverage *file; /* NULL for a header that has no coverage */
    Outline outline;
    VECTOR(Link) links; /* from this file */
    VECTOR(SetterUse) setter_uses;
    VECTOR(struct Operand) operands; /* of its guards, until their settings are known */
    const Gap *gaps;                 /* the first of its own */
    uint64_t folder, base_name;      /* hashes of its path's parts */
    bool is_header;
    bool is_unread; /* it has counts, but its text was not found */
} Unit;

/* A zeroed one is empty. Once it is built, threads may share it. */
typedef struct {
    bool for_explaining; /* set it first, to keep assignments and the calls of functions that ran */
    VECTOR(Unit) units;  /* the coverage's files, and then headers */
    Map words;           /* WordFacts */
    Chains declarations; /* see classes.h */
    Chains callers;      /* the links to each map_pair(unit, line), in order of unit and line */
} Project;

static inline const Callable *link_callee(const Project *project, const Link *link) {
    return &project->units.items[link->unit].outline.callables.items[link->callable];
}

/* Of the line that counts for a link from that unit. */
static inline uint64_t link_hits(const Project *project, uint32_t unit, const Link *link) {
    const FileCoverage *file = project->units.items[unit].file;
    return file && link->record ? file->records.lines.items[link->record - 1].count : 0;
}

/* The places that name the gap's function, the most telling first. */
Callers project_callers(const Project *project, const Gap *gap, Arena *arena);

void project_free(Project *project);

#endif
