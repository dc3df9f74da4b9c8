#include "model/symbol_parts.h"

#include "base/byte_block.h"

static bool is_word_byte(char c) {
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Names are mostly long words, whose ends a loop over bytes would mispredict. */
static size_t word_size(Str text) {
    size_t size = 0;
    for (; text.size - size >= BYTE_BLOCK_SIZE; size += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(text.data + size), lower = bytes | 0x20;
        unsigned others = byte_block_bits(~(((lower >= 'a') & (lower <= 'z')) |
                                            ((bytes >= '0') & (bytes <= '9')) | (bytes == '_')));
        if (others != 0)
            return size + (size_t)__builtin_ctz(others);
    }
    while (size < text.size && is_word_byte(text.data[size]))
        size++;
    return size;
}

/* Of the sign that follows the word `operator`, if that could pass for brackets. */
static size_t sign_size(Str rest) {
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">", "()", "[]"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_starts_with(rest, str_from(signs[i])))
            return strlen(signs[i]);
    return 0;
}

static SymbolPiece first_piece(Str rest) {
    size_t size = word_size(rest);
    if (str_equal(str_take(rest, size), STR("operator")))
        return (SymbolPiece){PIECE_OPERATOR,
                             str_take(rest, size + sign_size(str_drop(rest, size)))};
    if (size > 0)
        return (SymbolPiece){PIECE_WORD, str_take(rest, size)};
    if (str_starts_with(rest, STR("::")) || str_starts_with(rest, STR("->")))
        return (SymbolPiece){rest.data[0] == ':' ? PIECE_SCOPE : PIECE_OTHER, str_take(rest, 2)};
    char c = rest.data[0];
    return (SymbolPiece){c == '<' || c == '(' || c == '[' || c == '{'   ? PIECE_OPEN
                         : c == '>' || c == ')' || c == ']' || c == '}' ? PIECE_CLOSE
                                                                        : PIECE_OTHER,
                         str_take(rest, 1)};
}

bool symbol_next_piece(Str *rest, SymbolPiece *piece) {
    if (rest->size == 0)
        return false;
    *piece = first_piece(*rest);
    *rest = str_drop(*rest, piece->text.size);
    return true;
}

/* The same, passing over brackets and what is in them. */
static bool next_outer_piece(Str *rest, SymbolPiece *piece) {
    for (size_t depth = 0; symbol_next_piece(rest, piece);) {
        if (piece->kind == PIECE_OPEN)
            depth++;
        else if (depth == 0)
            return true;
        else
            depth -= piece->kind == PIECE_CLOSE;
    }
    return false;
}

/* Template arguments run to kilobytes. */
size_t symbol_find_bracket(Str text, size_t from) {
#define IS_BRACKET(c)                                                                              \
    ((((c) | 1) == ')') | (((c) | 2) == '>') | (((c) | 0x20) == '{') | (((c) | 0x20) == '}'))
    for (; from + BYTE_BLOCK_SIZE <= text.size; from += BYTE_BLOCK_SIZE) {
        unsigned found = byte_block_bits(IS_BRACKET(byte_block_at(text.data + from)));
        if (found != 0)
            return from + (size_t)__builtin_ctz(found);
    }
    while (from < text.size && !IS_BRACKET(text.data[from]))
        from++;
    return from;
#undef IS_BRACKET
}

bool symbol_skip_group(Str *rest) {
    size_t angles = 0, others = 0;
    for (size_t at = 0; (at = symbol_find_bracket(*rest, at)) < rest->size; at++) {
        char c = rest->data[at];
        if (c == '(' || c == '[' || c == '{') {
            others++;
        } else if (c == ')' || c == ']' || c == '}') {
            others -= others > 0;
        } else if ((c | 2) != '>' || others > 0) { /* nor '<' */
            continue;
        } else if (str_ends_with(str_take(*rest, at), STR("operator"))) {
            at += sign_size(str_drop(*rest, at)) - 1;
        } else if (at == 0 || rest->data[at - 1] != (c == '<' ? ')' : '-')) { /* (a)<(b), -> */
            angles += c == '<' ? 1 : -(size_t)(angles > 0);
        }
        if (angles + others == 0) {
            *rest = str_drop(*rest, at + 1);
            return true;
        }
    }
    return false;
}

static bool follows_operator(Str name, size_t at) {
    Str before = str_take(name, at);
    return str_strip_suffix(&before, STR("operator")) &&
           (before.size == 0 || !is_word_byte(before.data[before.size - 1]));
}

void symbol_add_short_name(Buffer *out, Str name) {
    size_t start = out->size, depth = 0, kept_from = 0;
    for (size_t at = 0; (at = symbol_find_bracket(name, at)) < name.size; at++) {
        char c = name.data[at];
        if ((c | 2) != '>' || (c == '>' && at > 0 && name.data[at - 1] == '-')) /* nor '<' */
            continue;
        if (follows_operator(name, at)) {
            at += sign_size(str_drop(name, at)) - 1;
        } else if (c == '<' && depth++ == 0) {
            buffer_add(out, str_drop(str_take(name, at + 1), kept_from));
            buffer_add(out, STR("\u2026"));
        } else if (c == '>' && depth > 0 && --depth == 0) {
            kept_from = at;
        }
    }
    if (depth > 0) /* as with a comparison among the arguments */
        out->size = start;
    buffer_add(out, str_drop(name, depth > 0 ? 0 : kept_from));
}

Str symbol_without_scopes(Str name) {
    SymbolPiece piece;
    for (Str rest = name; next_outer_piece(&rest, &piece) && piece.kind != PIECE_OPERATOR;)
        if (piece.kind == PIECE_SCOPE && rest.size > 0)
            name = rest;
    return name;
}

Str symbol_own_word(Str name) {
    Str word = {0};
    SymbolPiece piece;
    while (next_outer_piece(&name, &piece)) {
        if (piece.kind == PIECE_OPERATOR)
            return word.size > 0 ? word : STR("operator");
        if (piece.kind == PIECE_WORD && !str_equal(piece.text, STR("const")))
            word = piece.text;
    }
    return word;
}

bool symbol_is_mentioned(Str name, Str text) {
    Str word = symbol_own_word(name);
    for (size_t at = 0, skipped;
         word.size > 0 && (skipped = str_find(str_drop(text, at), word)) != STR_NOT_FOUND; at++) {
        at += skipped;
        size_t end = at + word.size;
        if ((at == 0 || !is_word_byte(text.data[at - 1])) &&
            (end == text.size || !is_word_byte(text.data[end])))
            return true;
    }
    return false;
}

Str symbol_strip_clone_marks(Str name) {
    return str_ends_with(name, STR("]")) ? str_take(name, str_find(name, STR(" [clone "))) : name;
}

Str symbol_strip_parameters(Str name) {
    name = symbol_strip_clone_marks(name);
    Str rest = name;
    while (str_strip_suffix(&rest, STR(" const")) || str_strip_suffix(&rest, STR(" volatile")) ||
           str_strip_suffix(&rest, STR(" &&")) || str_strip_suffix(&rest, STR(" &")))
        ;
    size_t open = symbol_last_group(rest);
    if (open == STR_NOT_FOUND || open == 0 || str_ends_with(rest, STR("operator()")))
        return name;
    return str_take(rest, open);
}

size_t symbol_last_group(Str text) {
    if (!str_ends_with(text, STR(")")))
        return STR_NOT_FOUND;
    size_t depth = 0;
    for (size_t at = text.size; at-- > 0;) {
        depth += text.data[at] == ')';
        if (text.data[at] == '(' && --depth == 0)
            return at;
    }
    return STR_NOT_FOUND;
}
