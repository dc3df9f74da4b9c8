/* How control flows through source text: its steps, the ways between them, and its decisions.
 * It is read from tokens alone, so it has no way for a jump that a macro hides. */
#ifndef COVLAP_SOURCE_FLOW_H
#define COVLAP_SOURCE_FLOW_H

#include "model/coverage.h"
#include "source/tokens.h"

typedef enum {
    DECISION_IF,
    DECISION_LOOP,
    DECISION_RANGE_LOOP, /* for (x : xs); its condition is all that */
    DECISION_SWITCH,     /* and Rust's `match` */
    DECISION_MACRO,      /* the use of one that has tests; its condition is all that */
    DECISION_TERNARY,    /* from here on they are expressions */
    DECISION_LOGIC,      /* && or || outside any other condition */
    DECISION_TRY,        /* Rust's `value?`; the true side is the mark */
} DecisionKind;

typedef struct {
    DecisionKind kind;
    TokenRange condition; /* not empty */
    TokenRange sides[2];  /* what runs if it is false, and true; either may be empty */
    LineRange lines;      /* of the statement's head, or of the expression's condition */
    uint32_t step;
    uint32_t body; /* the brace that opens the function or lambda around it */
} Decision;

typedef enum {
    STEP_PLAIN, /* a statement, or the part of one on one side of a nested body */
    STEP_JUMP,
    STEP_HEAD,  /* of a statement that decides */
    STEP_LABEL, /* its text is without the colon or arrow */
    STEP_JOIN,  /* a brace or `else`, which has no code */
    STEP_ENTRY, /* the brace that opens a function, a lambda, a class or an initialiser */
} StepKind;

/* Every token belongs to the last step that starts at or before it. */
typedef struct {
    TokenRange text;
    StepKind kind;
    uint32_t ways; /* 1 + the index of the first way into it; 0: none */
    /* Its decisions start here, and end where the next step's start. A head's own is the first. */
    uint32_t first_decision;
} FlowStep;

typedef enum { WAY_FALSE, WAY_TRUE, WAY_LABEL, WAY_DEFAULT, WAY_ON } WayKind;

/* WAY_DEFAULT passes a switch that has no `default`. Ways back to a loop's start are left out. */
typedef struct {
    uint32_t from;
    WayKind kind;
    uint32_t next; /* as FlowStep.ways */
} Way;

/* A zeroed one is empty. It can be filled again and again. */
typedef struct {
    const FileTokens *file;
    const Records *records;
    Map macros; /* for macro_shape. Empty with LLVM's data, whose arms say what goes on in a macro
                 */
    VECTOR(FlowStep) steps; /* in order of their text */
    VECTOR(Way) ways;
    VECTOR(Decision) decisions;
} Flow;

/* Leaves out functions in which no line ran. It borrows the tokens and the records. */
void flow_read(Flow *flow, const FileTokens *file, const Records *records);
void flow_free(Flow *flow);

/* Of the braces of a function whose head starts on the line; zeros if they are not plain to see. */
LineRange body_from_line(const FileTokens *file, uint32_t line);

/* There is a step at token 0, unless there are none at all. */
static inline uint32_t flow_step_at(const Flow *flow, uint32_t token) {
    return (uint32_t)first_from(flow->steps.items, flow->steps.count, sizeof(FlowStep),
                                offsetof(FlowStep, text.first), token + 1) -
           1;
}

static inline uint32_t flow_decisions_end(const Flow *flow, uint32_t step) {
    return step + 1 < flow->steps.count ? flow->steps.items[step + 1].first_decision
                                        : (uint32_t)flow->decisions.count;
}

static inline bool step_is_handler(const Flow *flow, const FlowStep *step) {
    return step->ways == 0 && TOKEN_IS(&flow->file->code, step->text.first, "catch");
}

/* Of a STEP_LABEL: it is a switch's, and not for `goto`. */
static inline bool step_is_case(const Flow *flow, const FlowStep *step) {
    return flow->file->language->id == LANGUAGE_RUST ||
           TOKEN_IS_AMONG(&flow->file->code, step->text.first, " case default ");
}

/* It has no decisions but those in macros. */
static inline bool step_is_undecided(const Flow *flow, uint32_t step) {
    uint32_t end = flow_decisions_end(flow, step);
    return end == flow->steps.items[step].first_decision ||
           (flow->decisions.items[end - 1].kind == DECISION_MACRO &&
            flow->steps.items[step].kind != STEP_HEAD);
}

static inline LineRange step_lines(const Flow *flow, const FlowStep *step) {
    uint32_t first = token_line(&flow->file->code, step->text.first);
    return (LineRange){first, GREATER(first, token_line(&flow->file->code, step->text.end - 1))};
}

static inline bool decision_is_loop(const Decision *decision) {
    return decision->kind == DECISION_LOOP || decision->kind == DECISION_RANGE_LOOP ||
           (decision->kind == DECISION_MACRO &&
            decision->sides[true].first < decision->sides[true].end);
}

static inline bool decision_is_statement(const Decision *decision) {
    return decision->kind < DECISION_TERNARY;
}

#endif
