/* Ties the mentions in outlines to the functions that they mean. Where several may be meant, it
 * says so and picks none. */
#ifndef COVLAP_ANALYZE_CAUSES_LINKS_H
#define COVLAP_ANALYZE_CAUSES_LINKS_H

#include "analyze/causes/classes.h"
#include "base/parallel.h"
#include "model/cause.h"

typedef struct {
    uint32_t unit, callable; /* what is named */
    uint32_t line;
    uint32_t record, gap; /* as in Mention */
    Naming naming;
} Link;

/* The operand of a gap's guard. */
typedef struct {
    GapNode *node;
    uint64_t shape;      /* a hash of the value that it needs, and of all its text but the names */
    uint32_t first, end; /* its references in the outline */
} Operand;

/* A use of a macro that sets a member of one of its arguments. */
typedef struct {
    Word macro;
    uint32_t line;
} SetterUse;

/* One source file. */
typedef struct {
    const Name *path;
    Outline outline;
    VECTOR(Link) links; /* from this file */
    VECTOR(SetterUse) setter_uses;
    VECTOR(Operand) operands;
    size_t gap_count;
    bool is_unread; /* it has counts, but its text was not found */
} Unit;

typedef VECTOR(Unit) Units;

/* What the sources say of a project. The first units are the coverage's files, and the rest are
 * headers. A zeroed one is empty. */
typedef struct {
    Units units;
    Classes classes;
    Chains macros;
    bool has_assignments; /* set it first, if the outlines are to list them */
} Project;

/* Appends the project's headers that the units include. */
void project_add_headers(Project *project, SourceProvider sources, Workers workers);
/* Fills the classes, and each unit's links. */
void project_link(Project *project, Workers workers);
/* The definitions that a use in that unit may mean; NULL if there is none. */
const Chained *macro_find(const Chains *macros, const Unit *unit, Word word);
void project_free(Project *project);

#endif
