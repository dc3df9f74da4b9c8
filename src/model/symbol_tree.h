/* A C++ name as libiberty parses it. A substitution shares its node, so a small tree can stand for
 * a huge text. */
#ifndef COVLAP_MODEL_SYMBOL_TREE_H
#define COVLAP_MODEL_SYMBOL_TREE_H

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#ifdef HAVE_DEMANGLE_H
#include <demangle.h>
#else
#include <libiberty/demangle.h>
#endif

#include "base/buffer.h"

typedef struct demangle_component Component;

/* It borrows the symbol's text. */
typedef struct {
    Component *root; /* NULL if that is no C++ name */
    void *nodes;     /* an array, for the caller to free */
    size_t node_count;
} SymbolTree;

/* The options are libiberty's. */
SymbolTree symbol_tree_parse(const char *symbol, int options);
/* Whether it expands to no more nodes than a demangled name may have bytes. With
 * `names_parameters`, its template parameters become T, U, ... on the way. */
bool symbol_tree_fits(const SymbolTree *tree, bool names_parameters);
/* Appends what libiberty prints without options, several times as fast. It gives up on a name that
 * is very large or refers to template parameters, and leaves part of it in `out`. Either way the
 * tree cannot be printed again. */
bool symbol_tree_print(Buffer *out, const SymbolTree *tree);

#endif
