/* Lists every word that could name a function, without trying to understand it. Code is called dead
 * only if its name is not among them, so this errs on the side of listing. */
#include "source/scanner.h"

/* It leaves out most repeats. */
void list_names(Scanner *scanner, const Tokens *tokens) {
    uint32_t recent[2048] = {0};
    Indices *named = &scanner->outline->named;
    for (size_t i = 0; i < scanner->hints.count; i++) {
        VECTOR_RESERVE(named, named->count + 2 * WINDOW_SIZE);
        uint32_t *next = named->items + named->count;
        for (uint64_t names = scanner->hints.items[i].names; names != 0; names &= names - 1) {
            uint32_t at = (uint32_t)(i * WINDOW_SIZE) + (uint32_t)__builtin_ctzll(names);
            if (!scanner->has_declarations &&
                TOKEN_IS_AMONG(tokens, at - 1, " fn func function def "))
                continue;
            uint32_t hash = *next = short_hash(token_text(tokens, at));
            next += recent[hash % COUNT_OF(recent)] != hash;
            recent[hash % COUNT_OF(recent)] = hash;
            if (token_mark(tokens, at + 2) == MARK_STRING &&
                (TOKEN_IS(tokens, at, "alias") || TOKEN_IS(tokens, at, "ifunc") ||
                 TOKEN_IS(tokens, at, "weakref"))) {
                Str text = token_text(tokens, at + 2);
                *next++ = short_hash(str_take(str_drop(text, 1), text.size - 2));
            }
        }
        named->count = (size_t)(next - named->items);
    }
}

void withhold_name(Scanner *scanner, uint32_t at) {
    if (scanner->tokens == scanner->code && at / WINDOW_SIZE < scanner->hints.count)
        scanner->hints.items[at / WINDOW_SIZE].names &= ~((uint64_t)1 << at % WINDOW_SIZE);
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
