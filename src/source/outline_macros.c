/* The outline of a file's directives: its macros, and the headers that it includes. */
#include "base/map.h"
#include "source/scanner.h"

/* Whether the macro's body may be a list of members. */
static bool holds_members(const Tokens *body) {
    for (uint32_t at = 2; at < tokens_count(body); at++)
        if (token_mark(body, at) == ';')
            return token_mark(body, at - 1) != ')' && token_mark(body, 0) == MARK_WORD &&
                   !TOKEN_IS(body, 0, "do");
    return false;
}

enum { SEEN_CONSTANT = 1, SEEN_DECLARED };

static void scan_macro(Scanner *scanner, uint32_t name, uint32_t end, Map *seen) {
    const Tokens *tokens = scanner->tokens;
    Str text = token_text(tokens, name);
    uint32_t body = name + 1;
    scanner->locals.count = 0;
    if (token_mark(tokens, body) == '(' && token_text(tokens, body).data == text.data + text.size)
        while (body < end && token_mark(tokens, body++) != ')')
            if (token_mark(tokens, body) == MARK_WORD)
                VECTOR_PUSH(&scanner->locals,
                            (Local){.word = word_at(scanner, body), .is_parameter = true});
    Declaration macro = {.word = word_at(scanner, name),
                         .line = token_line(tokens, name),
                         .declares = DECLARES_MACRO,
                         .first_mention = (uint32_t)scanner->target->count};
    /* On its own, so that the macro's name does not pass for a type before it. */
    Tokens alone = {tokens->text, {tokens->all.items + body, end - body, 0}};
    scanner->tokens = &alone;
    scanner->first_hint = body;
    scanner->table_end = 0;
    scanner->macro = macro.word;
    const References *assignments = &scanner->outline->assignments;
    size_t first_assignment = assignments->count;
    scan_code(scanner, 0, end - body);
    for (size_t i = first_assignment; i < assignments->count; i++)
        macro.sets_member |= assignments->items[i].macro_argument != 0;
    list_pasted(scanner);
    macro.mention_count = (uint32_t)scanner->target->count - macro.first_mention;
    if (body == name + 1 && holds_members(&alone))
        scan_scope(scanner, 0, end - body, macro.word, 0);
    scanner->tokens = tokens;
    /* Constants are many, and matter only as another definition of a macro that names something. */
    size_t before = map_index(seen, macro.word, 0);
    bool matters = macro.mention_count > 0 || body > name + 1;
    if (matters && before == SEEN_CONSTANT)
        scanner_declare(
            scanner,
            (Declaration){.word = macro.word, .line = macro.line, .declares = DECLARES_MACRO});
    if (matters || before == SEEN_DECLARED)
        scanner_declare(scanner, macro);
    map_set(seen, macro.word, matters || before == SEEN_DECLARED ? SEEN_DECLARED : SEEN_CONSTANT);
}

void scan_directives(Scanner *scanner, const Tokens *tokens) {
    scanner->tokens = tokens;
    scanner->target = &scanner->outline->macro_mentions;
    scanner->context = WORD_NONE;
    scanner->wanted = NULL;
    Map seen = {0};
    for (uint32_t at = 0, end; at < tokens_count(tokens); at = end) {
        for (end = at + 1; end < tokens_count(tokens) && token_mark(tokens, end) != MARK_DIRECTIVE;)
            end++;
        Str name = token_text(tokens, at + 1);
        if (end > at + 1 && str_ends_with(token_text(tokens, at), STR("define"))) {
            scan_macro(scanner, at + 1, end, &seen);
        } else if (end > at + 1 && token_mark(tokens, at + 1) == MARK_STRING && name.size > 2) {
            buffer_add(&scanner->outline->includes, str_take(str_drop(name, 1), name.size - 2));
            buffer_add_byte(&scanner->outline->includes, '\n');
        }
    }
    map_free(&seen);
}
