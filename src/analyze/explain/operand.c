#include "analyze/explain/tracer.h"

/* A debugger can read what comes before the token without calling or changing anything. */
static bool is_readable(const Tokens *tokens, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end; at++) {
        unsigned mark = token_mark(tokens, at);
        if ((mark == '(' && at > first && token_mark(tokens, at - 1) != '(') || mark == '=' ||
            mark == MARK_INCREMENT || mark == MARK_DECREMENT)
            return false;
    }
    return true;
}

static void add_expression(Tracer *tracer, Str text) {
    VECTOR_EACH (const char *const, known, &tracer->explanation->expressions)
        if (str_equal(str_from(*known), text))
            return;
    VECTOR_PUSH(&tracer->explanation->expressions, text.data);
}

/* With a `*` before it, and a simple subscript after it. */
static void add_variable(Tracer *tracer, const Tokens *tokens, const Reference *reference) {
    uint32_t first = reference->first, end = reference->token + 1;
    unsigned outer = token_mark(tokens, first - 2);
    if (token_mark(tokens, first - 1) == '*' && outer != MARK_NUMBER && outer != ')' &&
        outer != ']' && (outer != MARK_WORD || first - 1 == tracer->condition->first_token))
        first--;
    if (token_mark(tokens, end) == '[' && token_partner(tokens, end) == end + 2)
        end += 3;
    add_expression(tracer, tokens_text(tracer->explainer, tokens, first, end, ""));
}

/* `queue.size()` is read as `queue.size_`. */
static bool add_getter(Tracer *tracer, const Tokens *tokens, const Reference *call,
                       Variable member) {
    Explainer *explainer = tracer->explainer;
    if (member.key == 0 || member.word == call->word ||
        !is_readable(tokens, call->first, call->token))
        return false;
    Str name = arena_copy(&explainer->arena, variable_name(explainer, member));
    if (name.size > 0)
        add_expression(tracer, tokens_text(explainer, tokens, call->first, call->token, name.data));
    return name.size > 0;
}

Str plain_literal(Str word) {
    if (str_equal(word, STR("false")) || str_equal(word, STR("NULL")) ||
        str_equal(word, STR("nullptr")))
        return STR("0");
    return str_equal(word, STR("true")) ? STR("1") : word;
}

/* Of `x`, `!x`, `x == 3` and `x != NULL`. */
static void read_literal(Tracer *tracer, const Tokens *tokens, const Reference *reference) {
    const Condition *condition = tracer->condition;
    uint32_t after =
        reference->is_call ? token_after(tokens, reference->token + 1) : reference->token + 1;
    bool negated = token_mark(tokens, condition->first_token) == '!',
         needs = str_equal(condition->needs, STR("true"));
    unsigned mark = token_mark(tokens, after);
    if (condition->form != CONDITION_TRUTH || reference->has_member ||
        reference->first != condition->first_token + negated)
        return;
    if (after == condition->end_token) {
        tracer->literal = STR("0");
        tracer->needs_literal = needs == negated;
    } else if (!negated && after + 2 == condition->end_token &&
               (mark == MARK_EQUAL || mark == MARK_UNEQUAL)) {
        tracer->literal = plain_literal(token_text(tokens, after + 1));
        tracer->needs_literal = needs == (mark == MARK_EQUAL);
    }
}

void read_operand(Tracer *tracer, const Body *body) {
    const Condition *condition = tracer->condition;
    const Tokens *tokens = body->tokens;
    const References *all = &body->outline.references;
    for (size_t i = references_from(&body->outline, condition->first_token);
         i < all->count && all->items[i].token < condition->end_token; i++) {
        const Reference *reference = &all->items[i];
        read_literal(tracer, tokens, reference);
        Variable variable =
            variable_of(tracer->explainer->project, body->unit, &body->outline, reference);
        if (reference->has_member ||
            (reference->is_call && add_getter(tracer, tokens, reference, variable)))
            continue;
        bool is_named = reference->refers == REFERS_BY_NAME || reference->in_scope;
        if (is_named && !reference->is_call && variable.key == 0 &&
            !TOKEN_IS(tokens, reference->token, "errno")) {
            VECTOR_PUSH(&tracer->constants, reference->word);
            continue;
        }
        while (reference &&
               (reference->is_call || !is_readable(tokens, reference->first, reference->token)))
            reference = owner_of(body, reference);
        if (reference && token_mark(tokens, reference->token + 1) != MARK_SCOPE &&
            !TOKEN_IS_AMONG(tokens, reference->token, " this self "))
            add_variable(tracer, tokens, reference);
    }
    Str label = condition->needs, scope;
    str_cut_last(label, ':', &scope, &label);
    str_strip_prefix(&label, STR("case "));
    VECTOR_PUSH(&tracer->constants, str_hash(label));
}
