#include "source/macro_bodies.h"

static void add_token(Tokens *tokens, Indices *open, Token token) {
    uint32_t at = token.partner = tokens_count(tokens);
    unsigned opener = token.mark == ')'   ? '('
                      : token.mark == ']' ? '['
                      : token.mark == '}' ? '{'
                                          : 0;
    if (token.mark == '(' || token.mark == '[' || token.mark == '{')
        VECTOR_PUSH(open, at);
    if (open->count > 0 && opener != 0 && token_mark(tokens, VECTOR_LAST(open)) == opener) {
        token.partner = open->items[--open->count];
        tokens->all.items[token.partner].partner = at;
    }
    VECTOR_PUSH(&tokens->all, token);
}

void file_tokens_of_macros(FileTokens *macros, const FileTokens *file) {
    const Tokens *all = &file->directives;
    *macros = (FileTokens){file->language, .code.text = all->text};
    Indices open = {0};
    for (uint32_t at = 0, end; at < tokens_count(all); at = end) {
        for (end = at + 1; end < tokens_count(all) && token_mark(all, end) != MARK_DIRECTIVE;)
            end++;
        if (end - at < 3 || !str_ends_with(token_text(all, at), STR("define")))
            continue;
        Token name = all->all.items[++at], last = all->all.items[end - 1];
        if (all->text[name.offset + name.size] == '(')
            while (at + 1 < end && token_mark(all, at) != ')')
                at++;
        Token before = all->all.items[at];
        add_token(&macros->code, &open, name);
        add_token(&macros->code, &open,
                  (Token){before.offset + before.size, before.line, .mark = '{'});
        while (++at < end)
            add_token(&macros->code, &open, all->all.items[at]);
        add_token(&macros->code, &open, (Token){last.offset + last.size, last.line, .mark = '}'});
        open.count = 0;
    }
    VECTOR_FREE(&open);
    for (uint32_t line = 0, at = 0; line < file->line_starts.count; line++) {
        while (at < tokens_count(&macros->code) && token_line(&macros->code, at) < line)
            at++;
        VECTOR_PUSH(&macros->line_starts, at);
    }
}
