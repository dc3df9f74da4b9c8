/* Growable arrays. A zeroed vector is empty. Growing moves the items, so keep indices, not
 * pointers. The macros take a pointer to the vector and may evaluate it more than once. */
#ifndef COVLAP_BASE_VECTOR_H
#define COVLAP_BASE_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define VECTOR(Item)                                                                               \
    struct {                                                                                       \
        Item *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

/* Borrowed C strings. */
typedef VECTOR(const char *) TextList;

__attribute__((returns_nonnull)) void *vector_grown(void *items, size_t *capacity, size_t needed,
                                                    size_t item_size);

__attribute__((returns_nonnull)) void *vector_zeroed(void *items, size_t *capacity, size_t count,
                                                     size_t item_size);

/* Makes room for `total` items in all. */
#define VECTOR_RESERVE(v, total)                                                                   \
    ((void)((total) > (v)->capacity &&                                                             \
            ((v)->items = vector_grown((v)->items, &(v)->capacity, (total), sizeof *(v)->items))))

/* The value must not read the vector itself. */
#define VECTOR_PUSH(v, ...)                                                                        \
    (VECTOR_RESERVE(v, (v)->count + 1), (void)((v)->items[(v)->count++] = (__VA_ARGS__)))

#define VECTOR_APPEND(v, from, added)                                                              \
    ((void)((added) > 0 && (VECTOR_RESERVE(v, (v)->count + (added)),                               \
                            memcpy((v)->items + (v)->count, (from), (added) * sizeof *(v)->items), \
                            (v)->count += (added))))

/* Makes the vector exactly `total` items, all zero. */
#define VECTOR_ZEROED(v, total)                                                                    \
    ((v)->count = (total), (void)((v)->items = vector_zeroed((v)->items, &(v)->capacity,           \
                                                             (v)->count, sizeof *(v)->items)))

/* Gives back the room to grow, for a vector that is complete and will be kept for long. */
#define VECTOR_SHRINK(v)                                                                           \
    ((void)((v)->count < (v)->capacity &&                                                          \
            ((v)->items =                                                                          \
                 reallocate((v)->items, (v)->capacity = (v)->count, sizeof *(v)->items))))

#define VECTOR_LAST(v) ((v)->items[(v)->count - 1])

#define VECTOR_SORT(v, compare)                                                                    \
    ((v)->count > 1 ? qsort((v)->items, (v)->count, sizeof *(v)->items, compare) : (void)0)

#define VECTOR_FREE(v) (free((v)->items), (v)->items = NULL, (void)((v)->count = (v)->capacity = 0))

/* VECTOR_EACH (const LineCount, line, &lines) { ... line->count ... } */
#define VECTOR_EACH(Item, item, v)                                                                 \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                \
    for (Item *item = (v)->items; item != NULL && item < (v)->items + (v)->count; item++)

typedef VECTOR(uint32_t) Indices;

#endif
