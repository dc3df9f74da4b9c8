#include "analyze/conditions/choice.h"

#include "base/number.h"

/* These keep odd or generated text from taking quadratic time, or the whole stack. */
enum { MAX_STEPS = 2000, MAX_NESTING = 200 };

static bool has_bare_conditions(const FileTokens *file) {
    return file->language->id == LANGUAGE_GO || file->language->id == LANGUAGE_RUST;
}

/* The first such mark in the range that is in no brackets; the range's end if there is none. */
static uint32_t find_mark(const Tokens *tokens, TokenRange range, unsigned mark) {
    uint32_t at = range.first;
    for (int step = 0; at < range.end && token_mark(tokens, at) != mark; step++)
        at = step < MAX_STEPS ? token_after(tokens, at) : range.end;
    return LESSER(at, range.end);
}

/* Takes off the parts of a header that stand beside its condition. */
static void narrow_header(const Tokens *tokens, bool is_for, Choice *choice) {
    TokenRange *condition = &choice->condition;
    uint32_t semicolon = find_mark(tokens, *condition, ';');
    if (semicolon < condition->end)
        condition->first = semicolon + 1;
    semicolon = find_mark(tokens, *condition, ';');
    if (is_for && semicolon == condition->end)
        choice->kind = CHOICE_RANGE_LOOP;
    condition->end = semicolon;
}

/* Past the braces of a pattern, as in `if let Point { x } = p {`. The guard of a match arm has no
 * body, and then it is the count. */
static uint32_t find_bare_body(const Tokens *tokens, uint32_t at) {
    for (int step = 0; step < MAX_STEPS && token_mark(tokens, at) != MARK_FAT_ARROW; step++) {
        uint32_t next = token_after(tokens, at);
        if (token_mark(tokens, at) == '{' && token_mark(tokens, next) != '=' &&
            !TOKEN_IS(tokens, next, "in"))
            return at;
        at = next;
    }
    return tokens_count(tokens);
}

static bool read_statement(const FileTokens *file, uint32_t at, Choice *choice) {
    const Tokens *tokens = &file->code;
    bool is_for = TOKEN_IS(tokens, at, "for");
    if (TOKEN_IS(tokens, at, "if"))
        choice->kind = CHOICE_IF;
    else if (is_for || TOKEN_IS(tokens, at, "while"))
        choice->kind = CHOICE_LOOP;
    else if (file->language->id == LANGUAGE_RUST ? TOKEN_IS(tokens, at, "match")
                                                 : TOKEN_IS(tokens, at, "switch"))
        choice->kind = CHOICE_SWITCH;
    else
        return false;
    if (has_bare_conditions(file)) {
        choice->body = find_bare_body(tokens, at);
        choice->condition = (TokenRange){at + 1, choice->body};
    } else {
        choice->body = token_after(tokens, at + 1);
        choice->condition = (TokenRange){at + 2, choice->body - 1};
    }
    if (choice->body >= tokens_count(tokens) || choice->condition.first >= choice->condition.end ||
        (!has_bare_conditions(file) && token_mark(tokens, at + 1) != '('))
        return false;
    narrow_header(tokens, is_for, choice);
    choice->lines = (LineRange){token_line(tokens, at), token_line(tokens, choice->body - 1)};
    return choice->condition.first < choice->condition.end;
}

/* Rust's `let PATTERN = VALUE else { ... }` is an `if` with nothing on its true side. */
static bool read_let_else(const FileTokens *file, uint32_t at, Choice *choice) {
    const Tokens *tokens = &file->code;
    if (file->language->id != LANGUAGE_RUST || !TOKEN_IS(tokens, at, "let") ||
        token_is_among(tokens, at - 1, " if while && "))
        return false;
    uint32_t end = find_mark(tokens, (TokenRange){at, tokens_count(tokens)}, ';');
    uint32_t word = token_before(tokens, end - 1);
    *choice =
        (Choice){CHOICE_IF, {at, word}, word, {token_line(tokens, at), token_line(tokens, word)}};
    return word > at && TOKEN_IS(tokens, word, "else") && token_mark(tokens, word - 1) != '}';
}

static bool closes_header(const Tokens *tokens, uint32_t at) {
    return token_mark(tokens, at) == ')' &&
           token_is_among(tokens, token_before(tokens, at), " if while for switch ");
}

/* Whether the token binds less tightly than ||. `outer` is the bracket that would leave it. */
static bool bounds_operands(const Tokens *tokens, uint32_t at, const char *outer) {
    unsigned mark = token_mark(tokens, at);
    if (mark == MARK_WORD)
        return token_is_among(tokens, at, " return else do throw co_return ");
    return mark == MARK_NONE || mark == MARK_FAT_ARROW ||
           (mark < 128 && (strchr(",;=?:{}", (int)mark) || strchr(outer, (int)mark)));
}

static uint32_t expression_start(const Tokens *tokens, uint32_t at) {
    at--;
    for (int step = 0;
         step < MAX_STEPS && !bounds_operands(tokens, at, "([") && !closes_header(tokens, at);
         step++)
        at = token_before(
            tokens, token_angle_partner(tokens, at) < at ? token_angle_partner(tokens, at) : at);
    return at + 1;
}

static uint32_t expression_end(const Tokens *tokens, uint32_t at) {
    for (int step = 0; step < MAX_STEPS && !bounds_operands(tokens, at, ")]"); step++)
        at = token_after(tokens, GREATER(token_angle_partner(tokens, at), at));
    return at;
}

static bool read_expression(const Tokens *tokens, uint32_t at, Choice *choice) {
    uint32_t first = expression_start(tokens, at), end = expression_end(tokens, at);
    bool asks = token_mark(tokens, end) == '?';
    *choice = (Choice){.kind = asks ? CHOICE_TERNARY : CHOICE_LOGIC,
                       .condition = {first, end},
                       .body = end + asks,
                       .lines = {token_line(tokens, first), token_line(tokens, end - !asks)}};
    return first < at;
}

static int compare_choices(const void *left, const void *right) {
    const Choice *a = left, *b = right;
    return a->lines.first != b->lines.first ? ORDER_OF(a->lines.first, b->lines.first)
                                            : ORDER_OF(a->body, b->body);
}

/* The next token from `at` on that is near a line that ran. `next` indexes the lines. */
static uint32_t skip_unrun(const FileTokens *file, const LineCounts *lines, size_t *next,
                           uint32_t at, uint32_t *until) {
    enum { NEAR_LINES = 40 }; /* a long condition may have a count only at its other end */
    while (*next < lines->count && lines->items[*next].count == 0)
        ++*next;
    if (*next == lines->count)
        return *until = tokens_count(&file->code);
    uint32_t line = lines->items[(*next)++].line;
    *until = tokens_from_line(file, line + NEAR_LINES);
    return GREATER(at, tokens_from_line(file, line - LESSER(line, NEAR_LINES)));
}

void choices_find(Choices *choices, const FileTokens *file, const LineCounts *lines) {
    const Tokens *tokens = &file->code;
    choices->count = 0;
    uint32_t condition_end = 0, asked = 0, until = 0;
    size_t next_line = 0;
    bool ordered = true;
    for (uint32_t at = 0; file->language->id != LANGUAGE_OTHER; at++) {
        while (at >= until && at < tokens->all.count)
            at = skip_unrun(file, lines, &next_line, at, &until);
        if (at >= tokens->all.count)
            break;
        const Token *token = &tokens->all.items[at];
        Choice choice;
        bool found = false;
        if (token->mark == MARK_WORD)
            found = token->size <= 6 &&
                    (read_statement(file, at, &choice) || read_let_else(file, at, &choice));
        else if ((token->mark == '?' && at >= asked && !has_bare_conditions(file)) ||
                 ((token->mark == MARK_AND || token->mark == MARK_OR) && at >= condition_end))
            found = read_expression(tokens, at, &choice);
        if (!found)
            continue;
        asked = choice.kind == CHOICE_TERNARY ? choice.body : asked;
        condition_end = GREATER(condition_end, choice.condition.end);
        ordered &= choices->count == 0 || VECTOR_LAST(choices).lines.first <= choice.lines.first;
        VECTOR_PUSH(choices, choice);
    }
    if (!ordered)
        VECTOR_SORT(choices, compare_choices);
}

size_t choices_through(const Choices *choices, uint32_t line) {
    return first_from(choices->items, choices->count, sizeof(Choice), offsetof(Choice, lines.first),
                      line + 1);
}

static uint32_t statement_end(const Tokens *tokens, uint32_t at, int depth);

/* `at` is the start of what an `if` runs. */
static uint32_t branches_end(const Tokens *tokens, uint32_t at, int depth) {
    at = statement_end(tokens, at, depth);
    for (int step = 0; step < MAX_STEPS && TOKEN_IS(tokens, at, "else"); step++) {
        if (!TOKEN_IS(tokens, at + 1, "if") || token_mark(tokens, at + 2) != '(')
            return statement_end(tokens, at + 1, depth);
        at = statement_end(tokens, token_after(tokens, at + 2), depth);
    }
    return at;
}

static uint32_t statement_end(const Tokens *tokens, uint32_t at, int depth) {
    if (depth < MAX_NESTING && token_mark(tokens, at + 1) == '(') {
        if (TOKEN_IS(tokens, at, "if"))
            return branches_end(tokens, token_after(tokens, at + 1), depth + 1);
        if (token_is_among(tokens, at, " while for switch "))
            return statement_end(tokens, token_after(tokens, at + 1), depth + 1);
    }
    if (depth < MAX_NESTING && TOKEN_IS(tokens, at, "do"))
        return statement_end(tokens, statement_end(tokens, at + 1, depth + 1), depth + 1);
    /* A macro may stand for the head of a loop. */
    if (token_mark(tokens, at) == MARK_WORD && token_mark(tokens, at + 1) == '(' &&
        token_mark(tokens, token_after(tokens, at + 1)) == '{')
        at = token_after(tokens, at + 1);
    if (token_mark(tokens, at) == '{')
        return token_after(tokens, at);
    for (int step = 0; step < MAX_STEPS; step++, at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark == ';' || mark == '}' || mark == MARK_NONE || TOKEN_IS(tokens, at, "else"))
            return at + (mark == ';');
    }
    return at;
}

/* Past one side of a `?:`, which may hold others. */
static uint32_t alternative_end(const Tokens *tokens, uint32_t at) {
    at = expression_end(tokens, at);
    for (int open = 0, step = 0; step < MAX_NESTING; step++) {
        unsigned mark = token_mark(tokens, at);
        if (mark != '?' && (mark != ':' || open == 0))
            break;
        open += mark == '?' ? 1 : -1;
        at = expression_end(tokens, at + 1);
    }
    return at;
}

Sides choice_sides(const Tokens *tokens, const Choice *choice) {
    uint32_t end = choice->kind == CHOICE_LOGIC     ? choice->body
                   : choice->kind == CHOICE_TERNARY ? alternative_end(tokens, choice->body)
                                                    : statement_end(tokens, choice->body, 0);
    Sides sides = {{choice->body, end}, {end, end}};
    if (choice->kind == CHOICE_TERNARY && token_mark(tokens, end) == ':')
        sides.no = (TokenRange){end + 1, alternative_end(tokens, end + 1)};
    if (choice->kind == CHOICE_IF && TOKEN_IS(tokens, end, "else"))
        sides.no = (TokenRange){end, statement_end(tokens, end + 1, 0)};
    return sides;
}

typedef struct {
    TermTree *tree;
    const Tokens *tokens;
    bool fold, overflowed;
} Parser;

static TokenRange without_parentheses(const Tokens *tokens, TokenRange range) {
    while (range.end - range.first > 2 && token_mark(tokens, range.first) == '(' &&
           token_after(tokens, range.first) == range.end)
        range = (TokenRange){range.first + 1, range.end - 1};
    return range;
}

/* The last of the loosest operators; the range's end if that is neither && nor ||. */
static uint32_t find_operator(const Tokens *tokens, TokenRange range, unsigned *operation) {
    uint32_t found = range.end;
    *operation = 0;
    for (uint32_t at = range.first; at < range.end;
         at = token_after(tokens, GREATER(token_angle_partner(tokens, at), at))) {
        unsigned mark = token_mark(tokens, at);
        mark = TOKEN_IS(tokens, at, "and") ? MARK_AND : TOKEN_IS(tokens, at, "or") ? MARK_OR : mark;
        if (mark == '?' || mark == ',' || mark == '=') {
            *operation = 0;
            return range.end;
        }
        if (at > range.first && (mark == MARK_OR || (mark == MARK_AND && *operation != MARK_OR))) {
            found = at;
            *operation = mark;
        }
    }
    return found;
}

/* What an operand compares with a constant, if it calls nothing; else an empty range. */
static TokenRange compared_part(const Tokens *tokens, TokenRange range) {
    range = without_parentheses(tokens, range);
    for (uint32_t at = range.first; at < range.end; at++)
        if (token_mark(tokens, at) == '(' && token_mark(tokens, at - 1) == MARK_WORD &&
            at > range.first)
            return (TokenRange){0};
    for (uint32_t at = range.first; at < range.end; at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark == '<' || mark == '>' || (mark >= 128 && (mark & 0xff) == '='))
            return (TokenRange){range.first, at};
    }
    return (TokenRange){0};
}

static bool same_tokens(const Tokens *tokens, TokenRange a, TokenRange b) {
    bool same = a.first < a.end && a.end - a.first == b.end - b.first;
    for (uint32_t i = 0; same && i < a.end - a.first; i++)
        same = str_equal(token_text(tokens, a.first + i), token_text(tokens, b.first + i));
    return same;
}

static Term *new_term(Parser *parser, TokenRange text) {
    TermTree *tree = parser->tree;
    parser->overflowed |= tree->term_count == MAX_TERMS_IN_TREE;
    Term *term = &tree->terms[parser->overflowed ? 0 : tree->term_count++];
    *term = (Term){.text = text, .first = tree->operand_count};
    return term;
}

static const Term *make_operand(Parser *parser, Term *term) {
    TermTree *tree = parser->tree;
    parser->overflowed |= term->first == MAX_OPERANDS;
    if (parser->overflowed)
        return term;
    *term = (Term){.text = term->text, .first = term->first, .end = term->first + 1};
    tree->operands[term->first] = term;
    tree->operand_count = term->end;
    return term;
}

static bool compare_one_thing(const Parser *parser, const Term *a, const Term *b) {
    return parser->fold && a->operation == 0 && b->operation == 0 &&
           same_tokens(parser->tokens, compared_part(parser->tokens, a->text),
                       compared_part(parser->tokens, b->text));
}

static const Term *parse_term(Parser *parser, TokenRange range) {
    const Tokens *tokens = parser->tokens;
    range = without_parentheses(tokens, range);
    Term *term = new_term(parser, range);
    uint32_t split =
        parser->overflowed ? range.end : find_operator(tokens, range, &term->operation);
    if (split + 1 < range.end) {
        term->left = parse_term(parser, (TokenRange){range.first, split});
        term->right = parse_term(parser, (TokenRange){split + 1, range.end});
        if (compare_one_thing(parser, term->left, term->right))
            return make_operand(parser, term);
    } else if (!parser->overflowed && token_mark(tokens, range.first) == '!' &&
               token_mark(tokens, range.first + 1) == '(' &&
               token_after(tokens, range.first + 1) == range.end) {
        term->operation = '!';
        term->left = parse_term(parser, (TokenRange){range.first + 1, range.end});
        if (term->left->operation == 0)
            return make_operand(parser, term);
    } else {
        return make_operand(parser, term);
    }
    term->end = parser->tree->operand_count;
    return term;
}

void terms_parse(TermTree *tree, const Tokens *tokens, TokenRange condition, bool fold) {
    Parser parser = {tree, tokens, fold, false};
    tree->term_count = tree->operand_count = 0;
    tree->root = parse_term(&parser, condition);
    if (!parser.overflowed)
        return;
    parser.overflowed = false;
    tree->term_count = tree->operand_count = 0;
    tree->root = make_operand(&parser, new_term(&parser, without_parentheses(tokens, condition)));
}
