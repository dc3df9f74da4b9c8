/* The state of add_origins, for the files that do its work. */
#ifndef COVLAP_ANALYZE_EXPLAIN_TRACER_H
#define COVLAP_ANALYZE_EXPLAIN_TRACER_H

#include "analyze/explain/parts.h"
#include "source/locals.h"

/* A function whose references are at hand. */
typedef struct {
    uint32_t unit;
    const Tokens *tokens;
    Outline outline;
} Body;

typedef struct {
    Explainer *explainer;
    Explanation *explanation;
    const Condition *condition;
    const Tokens *condition_tokens;
    VECTOR(Word) constants; /* that the condition compares with */
    /* Of an operand that only compares a variable with a literal: that, and whether they must
     * match. */
    Str literal;
    bool needs_literal, deep;
    Map seen;
} Tracer;

/* How far a name is from the operand. */
typedef struct {
    int depth;
    bool is_result; /* the operand tests just this value */
} Distance;

/* How well an assignment fits the condition, the best first. */
typedef enum { FIT_GOOD, FIT_UNKNOWN, FIT_BAD } Fit;

/* A row before its text is read. Of those that fit alike, the lowest `order` is the most telling.
 */
typedef struct {
    uint32_t unit, line;
    int order;
    Fit fit;
} Candidate;

typedef VECTOR(Candidate) Candidates;

/* tracer.c */
/* Of the function at that line. It borrows the file's tokens; free its outline. */
void body_read(Body *body, Explainer *explainer, OpenFile *file, uint32_t unit, uint32_t line);
/* The tokens of an argument, from 0, of a call on that line; false if there is none. */
bool body_find_argument(const Body *body, uint32_t line, Word callee, uint32_t place,
                        uint32_t *first, uint32_t *end);
/* True once for each key, while there is room for origins. */
bool tracer_is_new(Tracer *tracer, uint64_t key);
Str tokens_text(Explainer *explainer, const Tokens *tokens, uint32_t first, uint32_t end,
                const char *suffix);
/* Takes the next word or number from the text; false at its end. */
bool take_word(Str *rest, Str *word);
/* Keeps the most telling candidates, and frees them. */
void add_origin(Tracer *tracer, const Body *body, const Reference *reference, OriginKind kind,
                Candidates *found);

/* The `b` of `a.b.c`, given `c`; NULL for `a`. */
const Reference *owner_of(const Body *body, const Reference *reference);

/* operand.c */
/* Lists the operand's constants for the tracer, and its variables for a debugger. */
void read_operand(Tracer *tracer, const Body *body);

/* "0" for `false` and a null pointer, "1" for `true`; else the word itself. */
Str plain_literal(Str word);

/* members.c */
void trace_variable(Tracer *tracer, const Body *body, const Reference *reference, Variable variable,
                    Distance distance);

/* As an assignment to it spells it; empty if there is none. It lasts until another row is made. */
Str variable_name(Explainer *explainer, Variable variable);

/* calls.c */
/* False if the call says nothing, so that its receiver may. */
bool trace_call(Tracer *tracer, const Body *body, const Reference *call, Distance distance);
void trace_errno(Tracer *tracer, const Body *body, const Reference *use);

#endif
