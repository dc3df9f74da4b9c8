/* The places where source text chooses between two ways or more, and the operands that decide. */
#ifndef COVLAP_ANALYZE_CONDITIONS_CHOICE_H
#define COVLAP_ANALYZE_CONDITIONS_CHOICE_H

#include "model/coverage.h"
#include "source/tokens.h"

typedef struct {
    uint32_t first, end;
} TokenRange;

typedef enum {
    CHOICE_IF,
    CHOICE_LOOP,
    CHOICE_RANGE_LOOP, /* for (x : xs); its condition is all that */
    CHOICE_SWITCH,     /* and Rust's `match` */
    CHOICE_TERNARY,
    CHOICE_LOGIC, /* && or || outside any other condition */
} ChoiceKind;

typedef struct {
    ChoiceKind kind;
    TokenRange condition; /* not empty */
    uint32_t body;        /* the token after the closing parenthesis, or after the ? */
    LineRange lines;      /* from the keyword to there */
} Choice;

typedef VECTOR(Choice) Choices;

/* Replaces the contents with those of a file that may have run, in order of their first line. */
void choices_find(Choices *choices, const FileTokens *file, const LineCounts *lines);

/* How many start on or above the line. */
size_t choices_through(const Choices *choices, uint32_t line);

static inline bool choice_is_statement(const Choice *choice) {
    return choice->kind < CHOICE_TERNARY;
}

/* What runs when the condition is true, and when it is false: empty without an `else`. */
typedef struct {
    TokenRange yes, no;
} Sides;

Sides choice_sides(const Tokens *tokens, const Choice *choice);

enum { MAX_OPERANDS = 48, MAX_TERMS_IN_TREE = 4 * MAX_OPERANDS };

/* A condition, or a part of one. */
typedef struct Term {
    unsigned operation; /* MARK_AND, MARK_OR, '!' before one of those, or 0 for an operand */
    const struct Term *left, *right;
    TokenRange text;     /* without parentheses around it */
    unsigned first, end; /* the numbers of its operands */
} Term;

typedef struct {
    Term terms[MAX_TERMS_IN_TREE];
    unsigned term_count;
    const Term *operands[MAX_OPERANDS];
    unsigned operand_count;
    const Term *root;
} TermTree;

/* A condition with too many operands is one operand. With `fold`, so are neighbours that compare
 * one thing with constants, as in `c >= 'a' && c <= 'z'`: GCC makes one test of those. */
void terms_parse(TermTree *tree, const Tokens *tokens, TokenRange condition, bool fold);

#endif
