/* The little of Rust's declarations that tells its variables apart: fields, statics and locals. */
#include "source/scanner.h"

static bool starts_in_capital(const Tokens *tokens, uint32_t at) {
    Str word = token_text(tokens, at);
    return token_mark(tokens, at) == MARK_WORD && word.data[0] >= 'A' && word.data[0] <= 'Z';
}

static uint32_t find_mark(const Tokens *tokens, uint32_t at, unsigned mark) {
    for (uint32_t first = at; at - first < MAX_STATEMENT_TOKENS && token_mark(tokens, at) != mark &&
                              token_mark(tokens, at) != ';';)
        at = token_after(tokens, at);
    return at;
}

/* `Config` of `&'a mut config::Config<T>`; WORD_NONE for any other shape. */
static Word type_from(const Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    for (uint32_t first = at; !starts_in_capital(tokens, at); at++)
        if (at - first > 8 || token_mark(tokens, at) == ',' || token_partner(tokens, at) != at)
            return WORD_NONE;
    return TOKEN_IS(tokens, at, "Self") ? scanner->self_type : word_at(scanner, at);
}

static void add_local(Scanner *scanner, uint32_t at, bool is_parameter) {
    Word type = token_mark(scanner->tokens, at + 1) == ':' ? type_from(scanner, at + 2) : WORD_NONE;
    VECTOR_PUSH(&scanner->locals,
                (Local){word_at(scanner, at), add_step(scanner, (Step){.type.scope = type}), at, 0,
                        is_parameter});
}

static void scan_pattern(Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    for (uint32_t first = at; at - first < MAX_STATEMENT_TOKENS && !TOKEN_IS(tokens, at, "in");
         at++) {
        unsigned mark = token_mark(tokens, at);
        if (mark == '=' || mark == ';' || mark == ':' || mark == '{')
            break;
        if (mark == MARK_WORD && !starts_in_capital(tokens, at) &&
            token_mark(tokens, at + 1) != MARK_SCOPE && !TOKEN_IS_AMONG(tokens, at, " mut ref _ "))
            add_local(scanner, at, false);
    }
}

static void scan_impl(Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    uint32_t body = find_mark(tokens, at, '{'),
             name = GREATER(token_angle_partner(tokens, at + 1), at + 1);
    for (uint32_t i = name; i < body; i++)
        name = TOKEN_IS(tokens, i, "for") ? i : name;
    scanner->self_type = type_from(scanner, name);
}

/* Of a struct's definition, or of an expression that makes one. */
static void scan_fields(Scanner *scanner, uint32_t open, Word type, bool defines) {
    const Tokens *tokens = scanner->tokens;
    for (uint32_t at = open + 1; at < token_partner(tokens, open); at = token_after(tokens, at)) {
        unsigned before = token_mark(tokens, at - 1), next = token_mark(tokens, at + 1);
        if (token_mark(tokens, at) != MARK_WORD)
            continue;
        if (defines && next == ':')
            VECTOR_PUSH(&scanner->outline->declarations,
                        (Declaration){.scope = type,
                                      .word = word_at(scanner, at),
                                      .declares = DECLARES_VARIABLE});
        else if (!defines && (before == '{' || before == ',') &&
                 (next == ':' || next == ',' || next == '}'))
            add_initialiser(scanner, at, type);
    }
}

static bool makes_struct(const Tokens *tokens, uint32_t at) {
    unsigned before = token_mark(tokens, at - 1),
             after = token_mark(tokens, token_after(tokens, at + 1));
    return starts_in_capital(tokens, at) && token_mark(tokens, at + 1) == '{' &&
           before != MARK_ARROW && after != MARK_FAT_ARROW && after != '=' &&
           !TOKEN_IS_AMONG(tokens, at - 1, " struct enum union impl for trait ");
}

void scan_rust_word(Scanner *scanner, uint32_t at) {
    const Tokens *tokens = scanner->tokens;
    unsigned before = token_mark(tokens, at - 1);
    if (TOKEN_IS(tokens, at, "fn") && token_mark(tokens, at + 1) == MARK_WORD) {
        scanner->locals.count = 0;
        uint32_t open = find_mark(tokens, at, '(');
        for (uint32_t i = open + 1; i < token_partner(tokens, open); i = token_after(tokens, i))
            if (token_mark(tokens, i) == MARK_WORD && token_mark(tokens, i + 1) == ':')
                add_local(scanner, i, true);
    } else if (TOKEN_IS(tokens, at, "let") || TOKEN_IS(tokens, at, "for")) {
        scan_pattern(scanner, at + 1);
    } else if (TOKEN_IS(tokens, at, "impl") && (before == '}' || before == ';' || before == ']' ||
                                                before == '{' || before == MARK_NONE)) {
        scan_impl(scanner, at);
    } else if (TOKEN_IS(tokens, at, "struct")) {
        scan_fields(scanner, find_mark(tokens, at, '{'), word_at(scanner, at + 1), true);
    } else if (token_mark(tokens, at + 1) == ':' &&
               TOKEN_IS(tokens, at - 1 - TOKEN_IS(tokens, at - 1, "mut"), "static")) {
        VECTOR_PUSH(&scanner->outline->declarations,
                    (Declaration){.word = word_at(scanner, at), .declares = DECLARES_VARIABLE});
        add_initialiser(scanner, at, WORD_NONE);
    } else if (makes_struct(tokens, at)) {
        scan_fields(scanner, at + 1, type_from(scanner, at), false);
    }
}
