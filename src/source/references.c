/* Says which variable a name in an expression refers to, and whether the expression sets it. */
#include "base/search.h"
#include "source/scanner.h"

enum { MAX_VALUE_TOKENS = 12 };

uint32_t bracket_around(const Tokens *tokens, uint32_t at, int max_steps) {
    uint32_t open = at - 1;
    for (int step = 0; step < max_steps && token_mark(tokens, open) != MARK_NONE; step++) {
        if (token_partner(tokens, open) >= at)
            return open;
        open = token_before(tokens, open);
    }
    return at;
}

static bool is_access(unsigned mark) {
    return mark == '.' || mark == MARK_ARROW || mark == MARK_SCOPE;
}

/* Of `a.b()[1]->c`, given `c`. */
static uint32_t path_first(const Tokens *tokens, uint32_t at) {
    for (uint32_t last = at;
         is_access(token_mark(tokens, at - 1)) && last - at < MAX_STATEMENT_TOKENS;) {
        uint32_t before = at - 2;
        for (; token_partner(tokens, before) < before && token_mark(tokens, before) != '}';
             before = at - 1)
            at = token_partner(tokens, before);
        if (token_mark(tokens, before) != MARK_WORD || TOKEN_IS(tokens, before, "if") ||
            TOKEN_IS(tokens, before, "while") || TOKEN_IS(tokens, before, "return") ||
            TOKEN_IS(tokens, before, "else"))
            break;
        at = before;
    }
    return at;
}

static uint32_t after_subscripts(const Tokens *tokens, uint32_t at) {
    while (token_mark(tokens, at) == '[')
        at = token_after(tokens, at);
    return at;
}

static bool is_assignment(const Tokens *tokens, uint32_t at) {
    unsigned mark = token_mark(tokens, at), next = token_mark(tokens, at + 1);
    if (next == '=')
        return mark == MARK_SHIFT || (mark != MARK_NONE && strchr("+-*/%&|^", (int)mark));
    return mark == '=' || (mark == '>' && next == MARK_AT_LEAST);
}

static bool is_increment(unsigned mark) {
    return mark == MARK_INCREMENT || mark == MARK_DECREMENT;
}

/* An address may be passed only to be read, so a member counts as set only by a telling name. */
static bool is_set_by_call(const Tokens *tokens, uint32_t first, bool is_local) {
    static const char *const verbs[] = {"store",  "set_", "_add",  "_sub",   "exchange", "xchg",
                                        "insert", "init", "scanf", "INSERT", "INIT",     "ADD"};
    uint32_t open = bracket_around(tokens, first, MAX_STATEMENT_TOKENS);
    if (token_mark(tokens, open) != '(' || token_mark(tokens, open - 1) != MARK_WORD)
        return false;
    for (size_t i = 0; !is_local && i < COUNT_OF(verbs); i++)
        if (str_contains(token_text(tokens, open - 1), str_from(verbs[i])))
            return true;
    return is_local;
}

static bool is_set(const Scanner *scanner, uint32_t at, uint32_t next) {
    const Tokens *tokens = scanner->tokens;
    unsigned mark = token_mark(tokens, next);
    if (mark == '.' && token_mark(tokens, next + 2) == '(')
        return TOKEN_IS_AMONG(
            tokens, next + 1,
            " store exchange fetch_add fetch_sub fetch_or fetch_and compare_exchange_weak "
            "compare_exchange_strong reset assign swap push "
            "push_back push_front pop pop_back pop_front emplace emplace_back insert erase clear "
            "resize append set ");
    if (is_increment(mark))
        return true;
    bool assigns = is_assignment(tokens, next);
    unsigned lead = token_mark(tokens, at - 1);
    bool ends = mark == ',' || mark == ')' || mark == ';';
    if (!assigns && !(ends && lead == '&') &&
        ((!is_access(lead) && !is_increment(lead)) || is_access(mark) || mark == '('))
        return false;
    uint32_t first = path_first(tokens, at);
    unsigned before = token_mark(tokens, first - 1), outer = token_mark(tokens, first - 2);
    if (assigns)
        return before != '*' || first == at;
    if (before == '&' && ends && next == at + 1 &&
        (outer == '(' || outer == ',' || (outer == ')' && token_mark(tokens, first - 3) == '*')))
        return is_set_by_call(tokens, first,
                              first == at && find_local(scanner, word_at(scanner, at)));
    return is_increment(before);
}

/* What the braces around a designator such as `.x = 1` initialise. */
static uint32_t initialised_step(Scanner *scanner, uint32_t designator) {
    const Tokens *tokens = scanner->tokens;
    uint32_t open = bracket_around(tokens, designator, MAX_STATEMENT_TOKENS);
    unsigned before = token_mark(tokens, open - 1);
    bool is_element = before == '{' || before == ',';
    open = is_element ? bracket_around(tokens, open, MAX_STATEMENT_TOKENS) : open;
    uint32_t last = open - 1 - (token_mark(tokens, open - 1) == '=');
    if (token_mark(tokens, open) != '{' || is_element != (token_mark(tokens, last) == ']'))
        return add_step(scanner, (Step){0});
    last = is_element ? token_before(tokens, last) : last;
    if (token_mark(tokens, last) == ')' || type_ending_at(scanner, last - 1).name.name != WORD_NONE)
        return type_step(scanner, last - 1);
    return step_ending_at(scanner, last, 0);
}

static uint32_t owner_step(Scanner *scanner, uint32_t access) {
    unsigned before = token_mark(scanner->tokens, access - 1);
    if (token_mark(scanner->tokens, access) == MARK_SCOPE)
        return type_step(scanner, access - 1);
    return before == '{' || before == ',' ? initialised_step(scanner, access)
                                          : step_ending_at(scanner, access - 1, 0);
}

void scan_reference(Scanner *scanner, uint32_t at, bool wanted) {
    const Tokens *tokens = scanner->tokens;
    uint32_t next = after_subscripts(tokens, at + 1);
    bool sets = is_set(scanner, at, next);
    if (!sets && !wanted)
        return;
    unsigned mark = token_mark(tokens, next);
    Reference reference = {.word = word_at(scanner, at),
                           .context = scanner->context,
                           .line = token_line(tokens, at),
                           .first = path_first(tokens, at),
                           .token = at,
                           .is_call = mark == '(' && next == at + 1,
                           .is_set = sets};
    uint32_t after = reference.is_call ? token_after(tokens, next) : next;
    while (token_mark(tokens, after) == ')' &&
           token_mark(tokens, token_before(tokens, after)) != MARK_WORD)
        after++; /* ((T *)p)->member */
    reference.has_member = is_access(token_mark(tokens, after));
    reference.step = scanner->wants_all ? step_ending_at(scanner, at, 0) : 0;
    const Local *local = NULL;
    if (is_access(token_mark(tokens, at - 1))) {
        reference.refers = REFERS_TO_MEMBER;
        reference.in_scope = token_mark(tokens, at - 1) == MARK_SCOPE;
        reference.of = owner_step(scanner, at - 1);
    } else if ((local = find_local(scanner, reference.word)) != NULL) {
        reference.refers = local->is_parameter ? REFERS_TO_PARAMETER : REFERS_TO_LOCAL;
        reference.declared = local->token;
    }
    if (local && local->token == at) {
        reference.is_set = !local->is_parameter && (!scanner->has_declarations || mark == '=' ||
                                                    mark == '(' || mark == '{' || mark == ':');
        reference.is_call = false;
    } else if (token_mark(tokens, at - 1) == '*' && !is_increment(mark) && !reference.has_member) {
        unsigned outer = token_mark(tokens, at - 2);
        reference.is_target =
            sets || (outer != MARK_WORD && outer != MARK_NUMBER && outer != ')' && outer != ']');
    }
    if (wanted)
        VECTOR_PUSH(&scanner->outline->references, reference);
    if (!reference.is_set || reference.is_target || local || !scanner->assignments)
        return;
    uint32_t owner = at - 2 - (token_mark(tokens, at - 2) == ')');
    const Local *argument = scanner->macro && reference.of && owner - reference.first <= 1
                                ? find_local(scanner, word_at(scanner, owner))
                                : NULL;
    if (argument && argument->is_parameter) {
        reference.context = scanner->macro;
        reference.macro_argument = (uint8_t)(argument - scanner->locals.items + 1);
    }
    for (uint32_t i = next; i < next + MAX_VALUE_TOKENS && token_mark(tokens, i) != ';'; i++)
        if (token_mark(tokens, i) == MARK_WORD)
            reference.value_words |= word_bits(word_at(scanner, i));
    VECTOR_PUSH(&scanner->outline->assignments, reference);
}

void add_initialiser(Scanner *scanner, uint32_t at, Word scope) {
    if (scanner->assignments)
        VECTOR_PUSH(&scanner->outline->assignments,
                    (Reference){.word = word_at(scanner, at),
                                .context = scope,
                                .line = token_line(scanner->tokens, at),
                                .is_set = true});
}

size_t references_from(const Outline *outline, uint32_t token) {
    LOWER_BOUND(at, outline->references.count, outline->references.items[at].token < token);
    return at;
}
