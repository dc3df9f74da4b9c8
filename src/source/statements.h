/* Where a file's functions and their statements lie, read from tokens by rules of thumb. */
#ifndef COVLAP_SOURCE_STATEMENTS_H
#define COVLAP_SOURCE_STATEMENTS_H

#include "model/coverage.h"
#include "source/tokens.h"

/* An outermost function: a lambda is part of the one around it. */
typedef struct {
    LineRange lines; /* from the last line of its head to its closing brace */
    uint32_t head_line;
    /* The innermost #if or #else part that holds it, other than an include guard; 0 to 0: none. */
    LineRange conditional;
    bool is_constant; /* constexpr or consteval, so it may run only in the compiler */
} Definition;

/* A simple statement, a label, or the head of a compound one, such as `if (a && b)`. */
typedef struct {
    uint32_t first_token, end_token;
    uint32_t definition; /* an index */
} Statement;

/* A zeroed one is empty. It borrows the source's text, and can be filled again and again. */
typedef struct {
    FileTokens tokens;
    VECTOR(Definition) definitions; /* both in order */
    VECTOR(Statement) statements;
} Statements;

/* Finds none in a language that has no braces. */
void statements_read(Statements *file, const SourceText *source, Str path);
void statements_free(Statements *file);

LineRange statement_lines(const Statements *file, const Statement *statement);
/* Whether it has `if` or another keyword that tests a condition. */
bool statement_decides(const Statements *file, const Statement *statement);

#endif
