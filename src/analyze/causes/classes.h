/* What all outlines declare, by name. Classes of one name are taken for one. Once it is built,
 * threads may share it. */
#ifndef COVLAP_ANALYZE_CAUSES_CLASSES_H
#define COVLAP_ANALYZE_CAUSES_CLASSES_H

#include "base/map.h"
#include "source/outline.h"

/* Several items under each key, the latest first. A zeroed one is empty. */
typedef struct {
    const void *item;
    uint32_t unit; /* the index of the file that it is in */
    uint32_t next; /* 1 + an index; 0: none */
} Chained;

typedef struct {
    Map heads;
    VECTOR(Chained) entries;
} Chains;

static inline uint64_t key_of(uint64_t outer, uint64_t inner) {
    return (outer ^ outer >> 29) * 0x9e3779b97f4a7c15 + inner;
}

void chains_add(Chains *chains, uint64_t key, const void *item, uint32_t unit);
/* Both give NULL at the end. */
const Chained *chains_first(const Chains *chains, uint64_t key);
static inline const Chained *chains_next(const Chains *chains, const Chained *entry) {
    return entry->next ? &chains->entries.items[entry->next - 1] : NULL;
}
void chains_free(Chains *chains);

/* Searches stop after this many namesakes, so that time stays linear. */
enum { MAX_NAMESAKES = 64 };

typedef struct {
    Chains members; /* by scope and word */
    Chains aliases; /* by word alone */
    Chains fields;  /* members that are variables, by word alone */
    Map classes;
    Map virtuals; /* the words of virtual functions */
} Classes;

void classes_add(Classes *classes, const Outline *outline, uint32_t unit);
void classes_free(Classes *classes);

static inline bool is_class(const Classes *classes, Word word) {
    return map_get(&classes->classes, word) != MAP_ABSENT;
}

/* The class of an expression or a type. */
typedef struct {
    Word word;    /* WORD_NONE if it is not one of the project's */
    bool wrapped; /* in a library's container or pointer */
    bool foreign; /* known to be a library's own */
} Class;

/* A declaration in the class or its nearest base that has one; NULL if there is none. */
const Declaration *classes_find_member(const Classes *classes, Word class, Word word);
Class classes_of_type(const Classes *classes, TypeName type, Word context);
Class classes_of_step(const Classes *classes, const Outline *outline, uint32_t step, Word context);
bool classes_derives(const Classes *classes, Word class, Word base);
/* Whether the class or any base declares a virtual function of that name. */
bool classes_is_virtual(const Classes *classes, Word class, Word word);
/* How many parameters have defaults, by any declaration of that function. */
unsigned classes_defaults(const Classes *classes, Word scope, Word word, unsigned parameters);

#endif
