/* The one binary search. It takes no branch that depends on an item. */
#ifndef COVLAP_BASE_SEARCH_H
#define COVLAP_BASE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* Declares `index`, the first below `count` for which `is_before` is false, or else `count`.
 * `is_before` reads `index`, and must be true of some first items and false of all the others.
 *
 *     LOWER_BOUND(at, lines->count, lines->items[at].line < wanted); */
#define LOWER_BOUND(index, count, is_before)                                                       \
    size_t index = 0; /* NOLINT(bugprone-macro-parentheses): a declaration */                      \
    for (size_t search_low = 0, search_left = (count); search_left > 0;                            \
         search_left /= 2, (index) = search_low)                                                   \
    (index) += search_left / 2,                                                                    \
        search_low += (search_left - search_left / 2) & -(size_t)(bool)(is_before)

#endif
