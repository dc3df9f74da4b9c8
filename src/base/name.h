/* Interned strings. Two names from one pool are equal exactly when their addresses are. Addresses
 * depend on thread timing, so anything that reaches the output is ordered by name_compare. */
#ifndef COVLAP_BASE_NAME_H
#define COVLAP_BASE_NAME_H

#include <stdatomic.h>

#include "base/str.h"

typedef struct Name {
    size_t size;
    _Atomic(const struct Name *) follower; /* see name_follower */
    char text[];                           /* followed by a NUL */
} Name;

/* Owns its names. Any thread may intern at any time. */
typedef struct NamePool NamePool;

NamePool *name_pool_new(void);
void name_pool_free(NamePool *pool);

__attribute__((returns_nonnull)) const Name *name_intern(NamePool *pool, Str text);
/* Starts to fetch what name_intern will soon need for the text. */
void name_pool_prefetch(NamePool *pool, Str text);
/* NULL if the text was never interned. */
const Name *name_find(NamePool *pool, Str text);

/* NULL stands for the empty string in both. */
static inline Str name_str(const Name *name) {
    return name ? (Str){name->text, name->size} : STR("");
}

static inline int name_compare(const Name *a, const Name *b) {
    return a == b ? 0 : str_compare(name_str(a), name_str(b));
}

/* A guess at the name that comes after this one in the inputs, or NULL. Any thread may change it.
 */
static inline const Name *name_follower(const Name *name) {
    return atomic_load_explicit(&((Name *)name)->follower, memory_order_acquire);
}

static inline void name_set_follower(const Name *name, const Name *follower) {
    atomic_store_explicit(&((Name *)name)->follower, follower, memory_order_release);
}

/* The name as a key of a Map. */
static inline uint64_t name_key(const Name *name) {
    return (uint64_t)(uintptr_t)name;
}

/* GCC drops the calls of a function that only prefetches, unless it has inlined them first. */
#define PREFETCHER static inline __attribute__((always_inline)) void

/* Starts to fetch a name that is about to be read; NULL does nothing. */
PREFETCHER name_prefetch(const Name *name) {
    enum { CACHE_LINE = 64, PREFETCHED_BYTES = 3 * CACHE_LINE };
    for (size_t offset = 0; name != NULL && offset < PREFETCHED_BYTES; offset += CACHE_LINE)
        __builtin_prefetch((const char *)name + offset);
}

#endif
