#include "source/decisions.h"

#include "source/macro_bodies.h"

static void count_macro_tests(const Flow *flow, Term *term) {
    const Tokens *code = &flow->file->code;
    uint32_t tests = 0;
    bool varies = false;
    for (uint32_t at = term->text.first;
         term->kind == TERM_OPERAND && term->hiding && at < term->text.end; at++) {
        MacroShape shape = macro_shape(&flow->macros, code, at);
        bool is_call = token_mark(code, at + 1) == '(';
        if (!shape.is_known && (is_call || token_mark(code, at) != MARK_WORD) &&
            tokens_hiding(code, (TokenRange){at, at + 1 + is_call}) == HIDES_LIKELY)
            return;
        tests += shape.is_known ? shape.operators + (tests == 0) : 0;
        varies |= shape.varies;
    }
    term->known_tests = tests;
    term->hiding = tests > 0 ? HIDES_PERHAPS : term->hiding;
    term->may_be_constant &= !varies;
}

/* 1 + the index of the decision whose label the step is; 0 if it is none. */
static uint32_t switch_of(const Flow *flow, uint32_t step) {
    for (uint32_t at = flow->steps.items[step].ways; at != 0; at = flow->ways.items[at - 1].next)
        if (flow->ways.items[at - 1].kind == WAY_LABEL)
            return flow->steps.items[flow->ways.items[at - 1].from].first_decision + 1;
    return 0;
}

static void add_labels(const Flow *flow, uint32_t index, Terms *terms, uint32_t root) {
    const Decision *decision = &flow->decisions.items[index];
    uint32_t end = decision->sides[true].end;
    bool has_default = flow->file->language->id == LANGUAGE_RUST;
    for (uint32_t at = decision->step + 1;
         at < flow->steps.count && flow->steps.items[at].text.first < end; at++)
        if (switch_of(flow, at) == index + 1) {
            terms_add_part(terms, root, flow->steps.items[at].text);
            has_default |= TOKEN_IS(&flow->file->code, flow->steps.items[at].text.first, "default");
        }
    if (!has_default)
        terms_add_part(terms, root, (TokenRange){end, end});
}

uint32_t decision_read_terms(const Flow *flow, uint32_t index, Terms *terms) {
    const Decision *decision = &flow->decisions.items[index];
    bool is_value = decision->kind == DECISION_RANGE_LOOP || decision->kind == DECISION_SWITCH ||
                    decision->kind == DECISION_TRY || decision->kind == DECISION_MACRO;
    uint32_t root =
        (is_value ? terms_add_operand : terms_read)(terms, &flow->file->code, decision->condition);
    for (uint32_t i = root; i < terms->count && flow->macros.count > 0; i++)
        count_macro_tests(flow, &terms->items[i]);
    terms_sum_up(terms, root);
    if (decision->kind == DECISION_SWITCH)
        add_labels(flow, index, terms, root);
    return root;
}

uint32_t label_at(const Terms *terms, uint32_t root, uint32_t token) {
    const Term *parts = &terms->items[root + 1];
    LOWER_BOUND(passed, terms->items[root].end - root - 1, parts[passed].text.first < token);
    return LESSER(root + 1 + (uint32_t)passed, terms->items[root].end - 1);
}

uint32_t label_before_line(const Flow *flow, uint32_t decision, uint32_t line) {
    const FlowStep *steps = flow->steps.items;
    const Tokens *code = &flow->file->code;
    uint32_t token = tokens_from_line(flow->file, line), label = 0;
    if (!token_range_holds(flow->decisions.items[decision].sides[true], token))
        return 0;
    uint32_t at = flow_step_at(flow, token);
    for (uint32_t later = at + 1;
         later < flow->steps.count && token_line(code, steps[later].text.first) == line; later++)
        if (steps[later].kind == STEP_LABEL && steps[later - 1].kind != STEP_LABEL)
            return 0;
    for (at -= steps[at].kind != STEP_LABEL;
         at > 0 && token_mark(code, steps[at].text.first) == '{';)
        at--;
    for (; switch_of(flow, at) == decision + 1; at--)
        label = at;
    return label;
}

/* Whether the function around the token is declared to return an Option. */
static bool returns_option(const FileTokens *file, const Records *records, uint32_t token) {
    const Tokens *tokens = &file->code;
    const FunctionCount *function = function_around(records, token_line(tokens, token));
    uint32_t at = function ? tokens_from_line(file, function->line) : token;
    while (at < token && token_mark(tokens, at) != MARK_ARROW && token_mark(tokens, at) != '{')
        at = token_after(tokens, at);
    return token_mark(tokens, at) == MARK_ARROW && TOKEN_IS(tokens, at + 1, "Option");
}

void label_add_text(Buffer *out, const Flow *flow, const Term *label) {
    if (label->text.first < label->text.end)
        tokens_join(out, &flow->file->code, label->text.first, label->text.end);
    else
        buffer_add_text(out, "default");
}

static Str text_of(const Tokens *code, TokenRange range, Arena *arena, Buffer *scratch) {
    scratch->size = 0;
    tokens_join(scratch, code, range.first, range.end);
    return arena_copy(arena, buffer_str(scratch));
}

Condition condition_read(const Flow *flow, const Decision *decision, const Terms *terms,
                         uint32_t index, bool value, Arena *arena, Buffer *scratch) {
    const Tokens *code = &flow->file->code;
    const Term *term = &terms->items[index];
    TokenRange text = term->kind == TERM_PART ? terms->items[term->parent].text : term->text;
    Condition condition = {text_of(code, text, arena, scratch),
                           value ? STR("true") : STR("false"),
                           CONDITION_TRUTH,
                           text.first,
                           text.end,
                           .lines = decision->lines};
    if (decision->kind == DECISION_SWITCH) {
        bool is_written = term->text.first < term->text.end;
        condition.form =
            flow->file->language->id == LANGUAGE_RUST ? CONDITION_PATTERN : CONDITION_LABEL;
        scratch->size = 0;
        label_add_text(scratch, flow, term);
        condition.needs = arena_copy(arena, buffer_str(scratch));
        condition.side_line = is_written ? token_line(code, term->text.first) : 0;
    } else if (decision->kind == DECISION_TRY) {
        condition.form = CONDITION_PATTERN;
        condition.needs =
            returns_option(flow->file, flow->records, text.end) ? STR("None") : STR("Err");
    } else if (decision->kind == DECISION_RANGE_LOOP || decision->kind == DECISION_MACRO) {
        condition.form = decision->kind == DECISION_MACRO ? CONDITION_MACRO : CONDITION_RANGE;
    } else if (decision->kind == DECISION_IF && term->next[value] == TERM_EXIT(false) &&
               decision->sides[false].first < decision->sides[false].end) {
        condition.side_line = token_line(code, decision->sides[false].first);
    }
    return condition;
}

LineRange decision_span(const Flow *flow, const Decision *decision) {
    LineRange span = step_lines(flow, &flow->steps.items[decision->step]);
    if (decision->kind != DECISION_SWITCH || flow->records->regions.count > 0)
        return span;
    /* GCC can give an inner switch no line, and its test then goes with the code before it. */
    const LineCounts *lines = &flow->records->lines;
    size_t at = lines_from(lines, span.first);
    if (at > 0 && at < lines->count && lines->items[at].line > span.last &&
        lines->items[at - 1].line > token_line(&flow->file->code, decision->body))
        span.first = lines->items[at - 1].line;
    return span;
}

bool decision_is_nested(const Flow *flow, uint32_t index) {
    enum { MAX_NEAR = 32 };
    TokenRange own = flow->decisions.items[index].condition;
    for (uint32_t i = index - LESSER(index, MAX_NEAR);
         i < LESSER(index + MAX_NEAR, flow->decisions.count); i++) {
        TokenRange other = flow->decisions.items[i].condition;
        if (i != index && other.first <= own.first && other.end > own.end)
            return true;
    }
    return false;
}

bool decision_may_be_negated(const Flow *flow, const Decision *decision) {
    const Tokens *code = &flow->file->code;
    for (uint32_t at = decision->condition.first; at < decision->condition.end; at++)
        if (token_mark(code, at) == '!' || TOKEN_IS(code, at, "0") ||
            TOKEN_IS_AMONG(code, at, " not false true "))
            return true;
    return false;
}

Hiding hiding_beside(const Flow *flow, TokenRange text) {
    enum { MAX_TOKENS = 200 };
    const FileTokens *file = flow->file;
    if (text.end - text.first > MAX_TOKENS)
        return HIDES_LIKELY;
    Hiding hiding = tokens_hiding(&file->code, text);
    /* The end of a scope may run destructors, and then pick where to go on. */
    for (uint32_t at = text.first; at < text.end && file->language->id == LANGUAGE_CXX; at++)
        hiding = token_mark(&file->code, at) == '}' ? GREATER(hiding, HIDES_PERHAPS) : hiding;
    return hiding;
}

Hiding hiding_before(const Flow *flow, const Decision *decision) {
    uint32_t first = tokens_from_line(flow->file, decision_span(flow, decision).first);
    return hiding_beside(flow, (TokenRange){first, decision->condition.first});
}

Hiding hiding_after(const Flow *flow, const Decision *decision) {
    uint32_t end = tokens_from_line(flow->file, decision_span(flow, decision).last + 1);
    return hiding_beside(
        flow, (TokenRange){decision->condition.end + (decision->kind == DECISION_TERNARY), end});
}
