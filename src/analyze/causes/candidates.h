/* Looks up the functions that a name may mean. */
#ifndef COVLAP_ANALYZE_CAUSES_CANDIDATES_H
#define COVLAP_ANALYZE_CAUSES_CANDIDATES_H

#include "analyze/causes/classes.h"

/* Callables stand under their class, or WORD_NONE, and their word. Beside a word, the first two
 * give the members of any class and the statics of any file; and beside a class, the third gives
 * its virtual functions that never ran. */
enum { ANY_SCOPE = 1, ANY_STATIC, ANY_VIRTUAL };

/* Set the first three, and free the last two. Each item is a Callable. */
typedef struct {
    const Project *project;
    const Chains *callables;
    uint32_t unit; /* that names them */
    const Chained *items[MAX_NAMESAKES];
    size_t count;
    bool cut;                         /* there may be more */
    Map answers;                      /* to earlier questions: where each starts in `answered` */
    VECTOR(const Chained *) answered; /* the items, NULL, and the first that was cut off */
} Candidates;

/* Also completes the project's declarations and words, and Callable.implicit. */
Chains index_callables(Project *project);

/* Both find those that take so many arguments, and are false if none does. */
bool candidates_anywhere(Candidates *found, Word scope, Word word, unsigned arguments);
/* The nearest that fit: in the file, in its folder, or anywhere. */
bool candidates_near(Candidates *found, Word scope, Word word, unsigned arguments);

static inline const Callable *candidate(const Candidates *found, size_t index) {
    return found->items[index]->item;
}

#endif
