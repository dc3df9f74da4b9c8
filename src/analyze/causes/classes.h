/* What all outlines declare, by name. Classes of one name are taken for one. */
#ifndef COVLAP_ANALYZE_CAUSES_CLASSES_H
#define COVLAP_ANALYZE_CAUSES_CLASSES_H

#include "analyze/causes/project.h"

/* Searches stop after this many namesakes, so that time stays linear. */
enum { MAX_NAMESAKES = 64 };

typedef enum {
    IS_CLASS = 1,
    IS_ALIAS = 2,
    IS_VIRTUAL = 4, /* in some class */
    IS_SOUGHT = 8,  /* a mention of it may give a link */
    IS_COMMON = 16, /* libraries have members of that name */
    IS_USED = 32,   /* a class of which some function ran */
} WordFacts;

static inline bool word_is(const Project *project, Word word, WordFacts facts) {
    return (map_value(&project->words, word) & facts) != 0;
}

/* Declarations stand under their class, or WORD_NONE, and their word. Under a class and WORD_NONE
 * are the members that it holds by value. Beside a word, these give what any class or header has
 * under it: the aliases and the variables only as far as they differ. */
enum { ANY_ALIAS = 1, ANY_FIELD, ANY_MACRO };

#define EACH_DECLARED(entry, project, scope, word)                                                 \
    CHAIN_SOME (entry, &(project)->declarations, map_key(scope, word), MAX_NAMESAKES)

static inline const Chained *first_declared(const Project *project, Word scope, Word word) {
    return chains_first(&project->declarations, map_key(scope, word));
}

void project_add_declarations(Project *project, uint32_t unit);
/* The definitions that a use in that unit may mean; NULL if there is none. */
const Chained *macro_find(const Project *project, uint32_t unit, Word word);

/* The class of an expression or a type. */
typedef struct {
    Word word;    /* WORD_NONE if it is not one of the project's */
    bool wrapped; /* in a library's container or pointer */
    bool foreign; /* known to be a library's own */
} Class;

Class class_of_type(const Project *project, TypeName type, Word context);
Class class_of_step(const Project *project, const Outline *outline, uint32_t step, Word context);
/* The scope if it is a class; WORD_NONE for a namespace. */
Word class_of_scope(const Project *project, Word scope);
/* A declaration in the class or its nearest base that has one; NULL if there is none. */
const Declaration *class_member(const Project *project, Word class, Word word);
bool class_derives(const Project *project, Word class, Word base);
/* Whether the class or any base declares a virtual function of that name. */
bool class_has_virtual(const Project *project, Word class, Word word);

typedef struct {
    uint64_t key; /* equal for one global, or one member of one type; 0: a local, or unknown */
    Word word;
} Variable;

/* `outline` is of that unit's file, and holds the reference. A getter stands for its member. */
Variable variable_of(const Project *project, uint32_t unit, const Outline *outline,
                     const Reference *reference);

#endif
