/* Matches the brackets of a run of tokens, as they are added to it. */
#ifndef COVLAP_SOURCE_BRACKETS_H
#define COVLAP_SOURCE_BRACKETS_H

#include "source/tokens.h"

typedef struct {
    uint32_t token, mark;
} Bracket;

/* A zeroed one has none open. */
typedef struct {
    VECTOR(Bracket) open; /* the outermost is at 1, and `count` is the index of the innermost */
    VECTOR(Bracket) kept; /* the innermost of those at each #if, and then how many there were */
} Brackets;

static inline bool is_bracket(unsigned mark) {
    return mark == '(' || mark == ')' || mark == '[' || mark == ']' || mark == '{' || mark == '}';
}

/* Takes the next brackets, by their indices. One that fits none keeps no partner. */
void brackets_match(Brackets *brackets, Tokens *tokens, const uint32_t *indices, size_t count);

/* Each arm of a conditional starts with the brackets that were open at its #if. */
void brackets_enter_conditional(Brackets *brackets);
void brackets_start_arm(Brackets *brackets);
void brackets_leave_conditional(Brackets *brackets);

/* Whether only braces are open, and the outermost is an initialiser's. */
bool brackets_are_in_table(const Brackets *brackets, const Tokens *tokens);
void brackets_free(Brackets *brackets);

#endif
