/* A condition as a tree of &&, || and !, whose leaves are its operands. */
#ifndef COVLAP_SOURCE_TERMS_H
#define COVLAP_SOURCE_TERMS_H

#include "source/tokens.h"

typedef enum {
    TERM_OPERAND,
    TERM_AND,
    TERM_OR,
    TERM_NOT,
    TERM_PART, /* of an operand: a switch's label, true if it goes there, or a test in a macro */
} TermKind;

/* Beside the index of a term: none, and the two ways out of the whole condition. */
#define NO_TERM UINT32_MAX
#define TERM_EXIT(value) (UINT32_MAX - 1 - (value))

/* How likely text is to hold tests that it does not show. */
typedef enum {
    HIDES_NOTHING,
    HIDES_PERHAPS, /* it has a call, which may be a macro */
    HIDES_LIKELY,  /* it has a macro in capitals, or a decision of its own */
} Hiding;

/* Terms lie in order of their text, each just before its children. `!` is a term only before
 * && or ||, and else part of an operand. */
typedef struct {
    TokenRange text; /* without parentheses around it */
    uint32_t parent;
    uint32_t end;     /* the index after its last descendant */
    uint32_t next[2]; /* what is evaluated after it is false, and true */
    uint32_t
        known_tests; /* for the caller to set, if it knows all of an operand's macros; else 0 */
    TermKind kind;
    Hiding hiding;        /* the most of its operands' */
    bool may_be_constant; /* an operand has no variable, so it may have no test */
    bool may_fold;        /* it holds neighbours like `c >= 'a' && c <= 'z'`: one test for GCC */
    bool may_fold_part;   /* ...and some of them stand beside other operands */
    bool is_range;        /* it is nothing but such neighbours */
} Term;

typedef VECTOR(Term) Terms;

/* Both append a tree, and return the index of its root. The second makes one operand of it all. */
uint32_t terms_read(Terms *terms, const Tokens *tokens, TokenRange condition);
uint32_t terms_add_operand(Terms *terms, const Tokens *tokens, TokenRange text);
/* Appends a part to the last tree, which is one operand, and returns its index. */
uint32_t terms_add_part(Terms *terms, uint32_t root, TokenRange text);

/* Then passes `hiding` and `may_be_constant` up from the operands, which the caller may correct. */
void terms_sum_up(Terms *terms, uint32_t root);

/* How many tests the tree has if nothing hides or folds any. */
uint32_t terms_count_tests(const Terms *terms, uint32_t root);

Hiding tokens_hiding(const Tokens *tokens, TokenRange range);
/* They name no variable. */
bool tokens_may_be_constant(const Tokens *tokens, TokenRange range);

static inline bool term_is_leaf(const Term *term) {
    return term->kind == TERM_OPERAND || term->kind == TERM_PART;
}

static inline bool term_may_join_constant(const Term *term) {
    return term->may_be_constant && term->kind != TERM_OPERAND;
}

/* The value of an operand of && or || with which evaluation goes on to the next. */
static inline bool term_goes_on(const Term *parent) {
    return parent->kind == TERM_AND;
}

#endif
