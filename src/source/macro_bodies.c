#include "source/macro_bodies.h"

#include "source/terms.h"

void file_tokens_of_macros(FileTokens *macros, const FileTokens *file) {
    const Tokens *all = &file->directives;
    *macros = (FileTokens){file->language, .code.text = all->text};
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
        uint32_t size = end - at; /* of the body, with one of its braces */
        VECTOR_PUSH(&macros->code.all, name);
        VECTOR_PUSH(&macros->code.all,
                    (Token){before.offset + before.size, before.line, size, .mark = '{'});
        VECTOR_APPEND(&macros->code.all, all->all.items + at + 1, size - 1);
        VECTOR_PUSH(&macros->code.all,
                    (Token){last.offset + last.size, last.line, -size, .mark = '}'});
    }
    for (uint32_t line = 0, at = 0; line < file->line_starts.count; line++) {
        while (at < tokens_count(&macros->code) && token_line(&macros->code, at) < line)
            at++;
        VECTOR_PUSH(&macros->line_starts, at);
    }
}

enum { UNKNOWN_SHAPE = MACRO_LOOP_HEAD + 1, SHAPE_KINDS };

/* Whether its body has a name in small letters that is no parameter's. */
static bool names_variable(const Tokens *all, uint32_t open, uint32_t end) {
    uint32_t body = open;
    while (body < end && token_mark(all, body) != ')')
        body++;
    for (uint32_t at = body; at < end; at++) {
        Str word = token_text(all, at);
        bool is_variable = token_mark(all, at) == MARK_WORD && word.data[0] >= 'a' &&
                           token_mark(all, at + 1) != '(';
        for (uint32_t parameter = open; is_variable && parameter < body; parameter++)
            is_variable = !str_equal(word, token_text(all, parameter));
        if (is_variable && token_mark(all, at + 1) != ')' && token_mark(all, at + 1) != MARK_WORD)
            return true;
    }
    return false;
}

static size_t read_shape(const Tokens *all, uint32_t at, uint32_t end) {
    size_t kind = MACRO_VALUE, operators = 0, varies = names_variable(all, at, end);
    for (; at < end; at++) {
        unsigned mark = token_mark(all, at), next = token_mark(all, at + 1);
        operators += mark == MARK_AND || mark == MARK_OR;
        if (mark == '?' || mark == '#' ||
            (mark == MARK_WORD && TOKEN_IS_AMONG(all, at, " else switch case ")))
            return UNKNOWN_SHAPE;
        if (mark != MARK_WORD || next != '(' ||
            (TOKEN_IS(all, at, "while") && TOKEN_IS(all, at + 2, "0")))
            continue;
        bool is_head = TOKEN_IS_AMONG(all, at, " if while for ");
        if (is_head ? kind != MACRO_VALUE
                    : tokens_hiding(all, (TokenRange){at, at + 2}) == HIDES_LIKELY)
            return UNKNOWN_SHAPE;
        kind = !is_head                                                      ? kind
               : TOKEN_IS(all, at, "if")                                     ? MACRO_IF
               : TOKEN_IS(all, at, "for") && token_after(all, at + 1) == end ? MACRO_LOOP_HEAD
                                                                             : MACRO_LOOP;
    }
    return (operators * 2 + varies) * SHAPE_KINDS + kind;
}

void macro_shapes_read(Map *shapes, const FileTokens *file) {
    const Tokens *all = &file->directives;
    map_clear(shapes);
    for (uint32_t at = 0, end; at < tokens_count(all); at = end) {
        for (end = at + 1; end < tokens_count(all) && token_mark(all, end) != MARK_DIRECTIVE;)
            end++;
        if (end - at < 4 || token_mark(all, at + 1) != MARK_WORD || token_mark(all, at + 2) != '(')
            continue;
        uint64_t name = str_hash(token_text(all, at + 1));
        map_set(shapes, name,
                map_get(shapes, name) == MAP_ABSENT ? read_shape(all, at + 2, end) : UNKNOWN_SHAPE);
    }
}

MacroShape macro_shape(const Map *shapes, const Tokens *tokens, uint32_t name) {
    size_t shape = shapes->count > 0 && token_mark(tokens, name + 1) == '('
                       ? map_get(shapes, str_hash(token_text(tokens, name)))
                       : MAP_ABSENT;
    if (shape == MAP_ABSENT || shape == UNKNOWN_SHAPE)
        return (MacroShape){0};
    return (MacroShape){true, shape % SHAPE_KINDS, (uint32_t)(shape / SHAPE_KINDS / 2),
                        shape / SHAPE_KINDS % 2};
}
