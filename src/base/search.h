/* The one binary search. */
#ifndef COVLAP_BASE_SEARCH_H
#define COVLAP_BASE_SEARCH_H

#include <stddef.h>

/* Declares `index`, the first below `count` for which `is_before` is false, or else `count`.
 * `is_before` reads `index`, and must be true of some first items and false of all the others.
 *
 *     LOWER_BOUND(at, lines->count, lines->items[at].line < wanted); */
#define LOWER_BOUND(index, count, is_before)                                                       \
    size_t index = 0; /* NOLINT(bugprone-macro-parentheses): a declaration */                      \
    for (size_t search_low = 0, search_high = (count); search_low < search_high;                   \
         (index) = search_low)                                                                     \
        if ((index) = search_low + (search_high - search_low) / 2, is_before)                      \
            search_low = (index) + 1;                                                              \
        else                                                                                       \
            search_high = (index)

#endif
