/* The parts of a demangled name. This is the one place that knows which of its bytes are brackets,
 * and which belong to an operator, as in `operator<<` and `->`. */
#ifndef COVLAP_MODEL_SYMBOL_PARTS_H
#define COVLAP_MODEL_SYMBOL_PARTS_H

#include "base/buffer.h"

typedef struct {
    enum { PIECE_WORD, PIECE_OPERATOR, PIECE_SCOPE, PIECE_OPEN, PIECE_CLOSE, PIECE_OTHER } kind;
    Str text;
} SymbolPiece;

/* Takes the next piece off the text; false at its end. */
bool symbol_next_piece(Str *rest, SymbolPiece *piece);
/* The first of the bytes ()<>[]{} at or after `from`, whatever it means; else the text's size. */
size_t symbol_find_bracket(Str text, size_t from);
/* Takes off the brackets that the text starts with, and all in them; false if they never close. */
bool symbol_skip_group(Str *rest);

/* Appends the name without its template arguments: "f<g<int>>(int)" becomes "f<…>(int)". */
void symbol_add_short_name(Buffer *out, Str name);

/* What follows the last "::" outside brackets: "pick(a::b)" of "sched::Queue<int>::pick(a::b)". */
Str symbol_without_scopes(Str name);

/* The word that the function's definition must hold: `pick` of the name above. An operator, as of a
 * lambda, goes by the word before it. */
Str symbol_own_word(Str name);

/* Whether the text holds that word. */
bool symbol_is_mentioned(Str name, Str text);

/* The name without its "[clone ...]" marks, and also without parameters and qualifiers. */
Str symbol_strip_clone_marks(Str name);
Str symbol_strip_parameters(Str name);

/* Where the balanced parentheses that end the text open, or STR_NOT_FOUND. */
size_t symbol_last_group(Str text);

#endif
