/* Lists every word that could name a function, without trying to understand it. Code is called dead
 * only if its name is not among them, so this errs on the side of listing. */
#include "source/scanner.h"

static bool may_name_function(const Scanner *scanner, const Tokens *tokens, uint32_t at) {
    unsigned before = token_mark(tokens, at - 1), next = token_mark(tokens, at + 1);
    if (next == '.' || next == MARK_ARROW || next == '[' || next == '=' ||
        (next == MARK_WORD && scanner->has_declarations && tokens == scanner->code))
        return false;
    if (before == '.' || before == MARK_ARROW)
        return scanner->outline->language != LANGUAGE_C;
    return scanner->has_declarations || !token_is_among(tokens, at - 1, " fn func function def ");
}

static void add_named(Scanner *scanner, Str word) {
    uint32_t hash = short_hash(word);
    uint32_t *slot = &scanner->recent_names[hash % COUNT_OF(scanner->recent_names)];
    if (*slot != hash)
        VECTOR_PUSH(&scanner->outline->named, *slot = hash);
}

static inline void list_word(Scanner *scanner, const Tokens *tokens, uint32_t at) {
    if (token_is_in_capitals(tokens, at) || !may_name_function(scanner, tokens, at))
        return;
    add_named(scanner, token_text(tokens, at));
    Str text = token_text(tokens, at + 2);
    if (token_mark(tokens, at + 2) == MARK_STRING &&
        token_is_among(tokens, at, " alias ifunc weakref "))
        add_named(scanner, str_take(str_drop(text, 1), text.size - 2));
}

void list_words(Scanner *scanner, const Tokens *tokens, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end; at++)
        if (token_mark(tokens, at) == MARK_WORD)
            list_word(scanner, tokens, at);
}

void list_code_before(Scanner *scanner, uint32_t at) {
    if (scanner->tokens == scanner->code && scanner->listed <= at) {
        list_words(scanner, scanner->code, scanner->listed, at);
        scanner->listed = at + 1;
    }
}

/* A parameter is listed as the empty word. */
void list_pasted(Scanner *scanner) {
    const Tokens *tokens = scanner->tokens;
    for (uint32_t at = 1; at + 2 < tokens_count(tokens); at++) {
        if (token_mark(tokens, at) != '#' || token_mark(tokens, at + 1) != '#')
            continue;
        for (uint32_t side = at - 1; side <= at + 2; side += 3)
            VECTOR_PUSH(&scanner->outline->pasted,
                        short_hash(find_local(scanner, word_at(scanner, side))
                                       ? STR("")
                                       : token_text(tokens, side)));
    }
}
