/* Follows a local variable through its function, by the nesting of statements alone. */
#ifndef COVLAP_SOURCE_LOCALS_H
#define COVLAP_SOURCE_LOCALS_H

#include "source/outline.h"

/* Appends the indices of the references that may have given `use` its value, in order, and of many
 * only the nearest. The outline has all the function's references. True if one of them always comes
 * first, so that a parameter no longer holds what was passed. */
bool local_find_assignments(const Tokens *tokens, const Outline *outline, const Reference *use,
                            Indices *found);

/* The token just past the expression that goes on from here. */
uint32_t expression_end(const Tokens *tokens, uint32_t at);

/* The place of the token's item in the list that holds it, from 0. */
uint32_t place_in_list(const Tokens *tokens, uint32_t at);

#endif
