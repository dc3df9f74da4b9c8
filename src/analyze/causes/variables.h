/* Tells whether two references mean one variable: one global, or one member of one type. */
#ifndef COVLAP_ANALYZE_CAUSES_VARIABLES_H
#define COVLAP_ANALYZE_CAUSES_VARIABLES_H

#include "analyze/causes/links.h"

typedef struct {
    uint64_t key; /* equal for references to the same one; 0: a local, or none that is known */
    Word word;
} Variable;

/* `outline` is of that unit's file, and holds the reference. A getter stands for its member. */
Variable variable_of(const Project *project, uint32_t unit, const Outline *outline,
                     const Reference *reference);

/* Whether the project declares anything of that name, in the class or outside all. */
bool project_declares(const Project *project, Word context, Word word);

/* The first of all that is declared under the function's name, in Classes.members. */
const Chained *project_declarations(const Project *project, const Callable *function);

#endif
