#include "source/terms.h"

#include "base/number.h"

/* Deeper parentheses are one operand, which keeps the time linear and the stack small. */
enum { MAX_NESTING = 40 };

/* gettext's `_` is taken for a function. */
static bool looks_like_macro(Str word) {
    return is_in_capitals(word) && !str_equal(word, STR("_"));
}

Hiding tokens_hiding(const Tokens *tokens, TokenRange range) {
    Hiding hiding = HIDES_NOTHING;
    for (uint32_t at = range.first; at < range.end; at++) {
        unsigned mark = token_mark(tokens, at), next = token_mark(tokens, at + 1);
        if (mark == '?' || mark == MARK_AND || mark == MARK_OR)
            return HIDES_LIKELY;
        if (mark != MARK_WORD || next == MARK_ARROW || next == '.' || next == ',' || next == '=' ||
            (next == '(' && TOKEN_IS_AMONG(tokens, at, " if for while switch return sizeof ")))
            continue;
        unsigned before = at == range.first ? ';' : token_mark(tokens, at - 1);
        bool alone = (before == ';' || before == '{' || before == '!') &&
                     (at + 1 == range.end || next == ';');
        if (((next == '(' || alone) && looks_like_macro(token_text(tokens, at))) ||
            (next != ')' && next != ';' &&
             TOKEN_IS_AMONG(tokens, at, " assert new delete static dynamic_cast and or ")))
            return HIDES_LIKELY;
        hiding = next == '(' ? HIDES_PERHAPS : hiding;
    }
    return hiding;
}

bool tokens_may_be_constant(const Tokens *tokens, TokenRange range) {
    for (uint32_t at = range.first; at < range.end; at++) {
        if (TOKEN_IS(tokens, at, "sizeof") || token_mark(tokens, at + 1) == MARK_SCOPE)
            at = token_after(tokens, at + 1 + (token_mark(tokens, at + 1) == MARK_SCOPE)) - 1;
        else if (token_angle_partner(tokens, at + 1) > at + 1)
            at = token_angle_partner(tokens, at + 1) + 2;
        else if (token_mark(tokens, at) == MARK_WORD && !looks_like_macro(token_text(tokens, at)) &&
                 !TOKEN_IS_AMONG(tokens, at, " true false "))
            return false;
    }
    return token_mark(tokens, range.end - 1) != ')' ||
           tokens_hiding(tokens, range) != HIDES_PERHAPS;
}

/* What an operand compares, or all of it without a `!`. */
static TokenRange compared_part(const Tokens *tokens, TokenRange range) {
    for (uint32_t at = range.first; at < range.end; at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark_compares(mark))
            return (TokenRange){range.first, at};
    }
    return (TokenRange){range.first + (token_mark(tokens, range.first) == '!'), range.end};
}

static bool compares_with_constant(const Tokens *tokens, const Term *term, TokenRange compared) {
    return tokens_may_be_constant(tokens, (TokenRange){compared.end, term->text.end});
}

static bool compare_one_thing(const Tokens *tokens, const Term *left, const Term *right) {
    TokenRange a = compared_part(tokens, left->text), b = compared_part(tokens, right->text);
    bool same = left->kind == TERM_OPERAND && right->kind == TERM_OPERAND &&
                left->hiding != HIDES_PERHAPS && compares_with_constant(tokens, left, a) &&
                compares_with_constant(tokens, right, b) && a.end - a.first == b.end - b.first;
    for (uint32_t i = 0; same && a.first + i < a.end; i++)
        same = str_equal(token_text(tokens, a.first + i), token_text(tokens, b.first + i));
    return same;
}

static TokenRange without_parentheses(const Tokens *tokens, TokenRange range) {
    while (range.end - range.first > 2 && token_mark(tokens, range.first) == '(' &&
           token_after(tokens, range.first) == range.end)
        range = (TokenRange){range.first + 1, range.end - 1};
    return range;
}

static TermKind operator_at(const Tokens *tokens, uint32_t at) {
    unsigned mark = token_mark(tokens, at);
    if (mark == MARK_AND || (mark == MARK_WORD && TOKEN_IS(tokens, at, "and")))
        return TERM_AND;
    return mark == MARK_OR || (mark == MARK_WORD && TOKEN_IS(tokens, at, "or")) ? TERM_OR
                                                                                : TERM_OPERAND;
}

static uint32_t skip_group(const Tokens *tokens, uint32_t at) {
    return token_after(tokens, GREATER(token_angle_partner(tokens, at), at));
}

/* By its loosest operator. */
static TermKind kind_of(const Tokens *tokens, TokenRange range, int depth) {
    TermKind kind = TERM_OPERAND;
    if (depth > MAX_NESTING)
        return kind;
    for (uint32_t at = range.first; at < range.end; at = skip_group(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark == '?' || mark == ',' || mark == '=')
            return TERM_OPERAND;
        if (at > range.first && at + 1 < range.end)
            kind = GREATER(kind, operator_at(tokens, at));
    }
    if (kind != TERM_OPERAND ||
        !(token_mark(tokens, range.first) == '!' || TOKEN_IS(tokens, range.first, "not")))
        return kind;
    TokenRange inner = without_parentheses(tokens, (TokenRange){range.first + 1, range.end});
    return kind_of(tokens, inner, depth + 1) == TERM_OPERAND ? TERM_OPERAND : TERM_NOT;
}

static uint32_t add_term(Terms *terms, const Tokens *tokens, TokenRange text, TermKind kind) {
    uint32_t index = (uint32_t)terms->count;
    bool is_operand = kind == TERM_OPERAND;
    VECTOR_PUSH(terms,
                (Term){.text = text,
                       .parent = NO_TERM,
                       .end = index + 1,
                       .next = {TERM_EXIT(false), TERM_EXIT(true)},
                       .kind = kind,
                       .hiding = is_operand ? tokens_hiding(tokens, text) : HIDES_NOTHING,
                       .may_be_constant = is_operand && tokens_may_be_constant(tokens, text)});
    return index;
}

uint32_t terms_add_operand(Terms *terms, const Tokens *tokens, TokenRange text) {
    return add_term(terms, tokens, without_parentheses(tokens, text), TERM_OPERAND);
}

uint32_t terms_add_part(Terms *terms, uint32_t root, TokenRange text) {
    uint32_t index = add_term(terms, NULL, text, TERM_PART);
    terms->items[index].parent = root;
    terms->items[root].end = index + 1;
    return index;
}

static void adopt(Terms *terms, const Tokens *tokens, uint32_t index, uint32_t child) {
    Term *term = &terms->items[index], *added = &terms->items[child];
    term->may_fold_part |= added->may_fold_part || term->is_range;
    term->is_range =
        (child == index + 2 || term->is_range) && compare_one_thing(tokens, term + 1, added);
    term->may_fold |= term->is_range || added->may_fold;
    term->end = added->end;
    added->parent = index;
}

static uint32_t read_term(Terms *terms, const Tokens *tokens, TokenRange text, int depth) {
    text = without_parentheses(tokens, text);
    TermKind kind = kind_of(tokens, text, depth);
    uint32_t index = add_term(terms, tokens, text, kind);
    for (uint32_t at = text.first + (kind == TERM_NOT); kind != TERM_OPERAND && at < text.end;) {
        TokenRange child = {at, skip_group(tokens, at)};
        while (child.end < text.end && operator_at(tokens, child.end) != kind)
            child.end = skip_group(tokens, child.end);
        child.end = LESSER(child.end, text.end);
        adopt(terms, tokens, index, read_term(terms, tokens, child, depth + 1));
        at = child.end + 1;
    }
    return index;
}

uint32_t terms_read(Terms *terms, const Tokens *tokens, TokenRange condition) {
    uint32_t root = read_term(terms, tokens, condition, 0);
    for (Term *term = terms->items + root + 1; term < terms->items + terms->count; term++) {
        const Term *parent = &terms->items[term->parent];
        term->next[false] = parent->next[parent->kind == TERM_NOT];
        term->next[true] = parent->next[parent->kind != TERM_NOT];
        if (term->end < parent->end)
            term->next[term_goes_on(parent)] = term->end;
    }
    return root;
}

void terms_sum_up(Terms *terms, uint32_t root) {
    for (const Term *term = &terms->items[terms->items[root].end - 1]; term->parent != NO_TERM;
         term--) {
        Term *parent = &terms->items[term->parent];
        parent->may_be_constant |= term->may_be_constant;
        parent->hiding = GREATER(parent->hiding, term->hiding);
    }
}

uint32_t terms_count_tests(const Terms *terms, uint32_t root) {
    uint32_t count = 0;
    for (const Term *term = &terms->items[root]; term < terms->items + terms->items[root].end;
         term++)
        count += term->kind == TERM_OPERAND ? GREATER(term->known_tests, 1) : 0;
    return count;
}
