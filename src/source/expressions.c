#include "source/expressions.h"

#include "base/number.h"

/* A longer chain of ?: is cut short, which keeps the time linear. */
enum { MAX_CHAIN = 200 };

/* Whether the token binds less tightly than ||. `outer` is the bracket that would leave it. */
static bool bounds_operands(const Tokens *tokens, uint32_t at, const char *outer) {
    unsigned mark = token_mark(tokens, at);
    if (mark == MARK_WORD)
        return TOKEN_IS_AMONG(tokens, at, " return throw co_return co_yield ");
    return mark == MARK_FAT_ARROW || strchr(",;=?:{}", (int)mark) || strchr(outer, (int)mark);
}

static uint32_t expression_start(const Tokens *tokens, uint32_t at, uint32_t limit) {
    while (at > limit && !bounds_operands(tokens, at - 1, "(["))
        at = token_before(tokens, LESSER(token_angle_partner(tokens, at - 1), at - 1)) + 1;
    return GREATER(at, limit);
}

static uint32_t expression_end(const Tokens *tokens, uint32_t at, uint32_t limit) {
    while (at < limit && !bounds_operands(tokens, at, ")]"))
        at = token_after(tokens, GREATER(token_angle_partner(tokens, at), at));
    return LESSER(at, limit);
}

/* Past one side of a `?:`, which may hold others. */
static uint32_t side_end(const Tokens *tokens, uint32_t at, uint32_t limit) {
    at = expression_end(tokens, at, limit);
    for (int open = 0, count = 0; count < MAX_CHAIN && at < limit; count++) {
        unsigned mark = token_mark(tokens, at);
        if (mark != '?' && mark != '=' && (mark != ':' || open == 0))
            break;
        open += (mark == '?') - (mark == ':');
        at = expression_end(tokens, at + 1, limit);
    }
    return at;
}

static Decision read_logic(const Tokens *tokens, uint32_t at, TokenRange step) {
    uint32_t first = expression_start(tokens, at, step.first);
    uint32_t end = expression_end(tokens, at, step.end);
    Decision decision = {DECISION_LOGIC, {first, end}, {{end, end}, {end, end}}, .step = 0};
    if (token_mark(tokens, end) == '?') {
        uint32_t colon = side_end(tokens, end + 1, step.end);
        decision.kind = DECISION_TERNARY;
        decision.sides[true] = (TokenRange){end + 1, colon};
        decision.sides[false] = (TokenRange){colon + 1, side_end(tokens, colon + 1, step.end)};
        decision.condition.end = token_mark(tokens, colon) == ':' ? end : first;
    } else if (token_mark(tokens, end) == '=' || token_mark(tokens, end) == '{') {
        decision.condition.end = first; /* a reference, as in `auto &&x = y` */
    }
    decision.condition.end = first < at ? decision.condition.end : first;
    return decision;
}

static Decision read_try(const Tokens *tokens, uint32_t mark) {
    uint32_t first = mark;
    for (int count = 0; count < MAX_CHAIN && first > 0; count++) {
        unsigned before = token_mark(tokens, first - 1);
        uint32_t angle = token_angle_partner(tokens, first - 1);
        bool ends_value = before == ')' || before == ']' || before == '?' || before == '!' ||
                          before == MARK_STRING ||
                          (before == MARK_WORD &&
                           !TOKEN_IS_AMONG(tokens, first - 1, " return match if in while "));
        if (before == '>' && angle < first - 1 && token_mark(tokens, angle - 1) == MARK_SCOPE)
            first = angle;
        else if (before == '.' || before == MARK_SCOPE ||
                 (ends_value && token_mark(tokens, first) != MARK_WORD))
            first = token_before(tokens, first - 1) + 1;
        else
            break;
    }
    return (Decision){DECISION_TRY, {first, mark}, {{mark, mark}, {mark, mark + 1}}, .step = 0};
}

void flow_add_expressions(Flow *flow, const FileTokens *file, uint32_t body) {
    const Tokens *tokens = &file->code;
    const FlowStep *step = &VECTOR_LAST(&flow->steps);
    bool rust = file->language->id == LANGUAGE_RUST;
    TokenRange last = {0}; /* the condition that reaches furthest */
    if (flow->decisions.count > step->first_decision)
        last = VECTOR_LAST(&flow->decisions).condition;
    for (uint32_t at = step->text.first, asked = 0; at < step->text.end; at++) {
        unsigned mark = token_mark(tokens, at);
        /* Braces over several lines are left in a step only if none of those ran. */
        if (mark == '{' && token_line(tokens, token_partner(tokens, at)) > token_line(tokens, at))
            at = token_partner(tokens, at);
        if (mark == '?' ? at == asked
                        : (mark != MARK_AND && mark != MARK_OR) || token_range_holds(last, at))
            continue;
        Decision decision =
            rust && mark == '?' ? read_try(tokens, at) : read_logic(tokens, at, step->text);
        if (decision.condition.first >= decision.condition.end ||
            (rust && decision.kind == DECISION_TERNARY))
            continue;
        /* In `(a && b) || c`, the operator in parentheses came first. */
        while (decision.kind != DECISION_TRY && flow->decisions.count > step->first_decision &&
               VECTOR_LAST(&flow->decisions).kind == DECISION_LOGIC &&
               VECTOR_LAST(&flow->decisions).condition.first >= decision.condition.first)
            flow->decisions.count--;
        asked = decision.kind == DECISION_TERNARY ? decision.condition.end : asked;
        last = decision.condition.end > last.end ? decision.condition : last;
        decision.lines = (LineRange){token_line(tokens, decision.condition.first),
                                     token_line(tokens, decision.sides[true].first - 1)};
        decision.step = (uint32_t)flow->steps.count - 1;
        decision.body = body;
        VECTOR_PUSH(&flow->decisions, decision);
    }
}
