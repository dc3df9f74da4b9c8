/* Lists every word that could name a function, without trying to understand it. Code is called dead
 * only if its name is not among them, so this errs on the side of listing. */
#include "source/scanner.h"

enum { RECENT_WORDS = 2048 };

static bool may_name_function(const Scanner *scanner, const Tokens *tokens, uint32_t at) {
    unsigned before = token_mark(tokens, at - 1), next = token_mark(tokens, at + 1);
    if (next == '.' || next == MARK_ARROW || next == '[' || next == '=' ||
        (next == MARK_WORD && scanner->has_declarations && tokens == scanner->tokens))
        return false;
    if (before == '.' || before == MARK_ARROW)
        return scanner->outline->language != LANGUAGE_C;
    return scanner->has_declarations || !token_is_among(tokens, at - 1, " fn func function def ");
}

static void list_in(Scanner *scanner, const Tokens *tokens, Indices declared, uint32_t *recent) {
    for (uint32_t at = 0, next = 0; at < tokens_count(tokens); at++) {
        unsigned mark = tokens->all.items[at].mark;
        Str word = token_text(tokens, at);
        if (mark == MARK_STRING && token_is_among(tokens, at - 2, " alias ifunc weakref "))
            word = str_take(str_drop(word, 1), word.size - 2);
        else if (mark != MARK_WORD || !may_name_function(scanner, tokens, at) ||
                 token_is_in_capitals(tokens, at))
            continue;
        while (next < declared.count && declared.items[next] < at)
            next++;
        uint32_t hash = short_hash(word), *slot = &recent[hash % RECENT_WORDS];
        if (*slot != hash && (next == declared.count || declared.items[next] != at)) {
            *slot = hash;
            VECTOR_PUSH(&scanner->outline->named, hash);
        }
    }
}

void list_named(Scanner *scanner, const FileTokens *file) {
    uint32_t recent[RECENT_WORDS] = {0};
    list_in(scanner, &file->code, scanner->function_names, recent);
    list_in(scanner, &file->directives, (Indices){0}, recent);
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
