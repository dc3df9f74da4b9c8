/* A hash map with several borrowed items under each key, the latest first. A zeroed one is empty.
 * Entries move when another is added. Threads may share one that nobody changes. */
#ifndef COVLAP_BASE_CHAINS_H
#define COVLAP_BASE_CHAINS_H

#include "base/map.h"
#include "base/vector.h"

typedef struct {
    const void *item;
    uint32_t unit; /* where the item comes from, such as the index of a file */
    uint32_t next; /* 1 + an index; 0: none */
} Chained;

typedef struct {
    Map heads;
    VECTOR(Chained) entries;
} Chains;

static inline void chains_reserve(Chains *chains, size_t keys, size_t entries) {
    map_reserve(&chains->heads, keys);
    VECTOR_RESERVE(&chains->entries, entries);
}

static inline void chains_add(Chains *chains, uint64_t key, const void *item, uint32_t unit) {
    size_t *head = map_at(&chains->heads, key);
    VECTOR_PUSH(&chains->entries, (Chained){item, unit, (uint32_t)*head});
    *head = chains->entries.count;
}

/* These three give NULL at the end. */
static inline const Chained *chains_first(const Chains *chains, uint64_t key) {
    size_t head = map_value(&chains->heads, key);
    return head ? &chains->entries.items[head - 1] : NULL;
}

static inline const Chained *chains_next(const Chains *chains, const Chained *entry) {
    return entry->next ? &chains->entries.items[entry->next - 1] : NULL;
}

/* Removes the first entry from its chain. */
static inline const Chained *chains_take(Chains *chains, uint64_t key) {
    const Chained *entry = chains_first(chains, key);
    if (entry)
        map_set(&chains->heads, key, entry->next);
    return entry;
}

static inline void chains_free(Chains *chains) {
    map_free(&chains->heads);
    VECTOR_FREE(&chains->entries);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
/* CHAIN_EACH (entry, &chains, key) { ... entry->item ... } */
#define CHAIN_EACH(entry, chains, key)                                                             \
    for (const Chained *entry = chains_first(chains, key); entry;                                  \
         entry = chains_next(chains, entry))

/* The same for no more than the first `limit` entries. */
#define CHAIN_SOME(entry, chains, key, limit)                                                      \
    for (size_t entry##_left = (limit); entry##_left > 0; entry##_left = 0)                        \
        for (const Chained *entry = chains_first(chains, key); entry && entry##_left-- > 0;        \
             entry = chains_next(chains, entry))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
