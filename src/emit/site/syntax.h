/* Source text as markup, a line at a time, with colour for the C family. */
#ifndef COVLAP_EMIT_SITE_SYNTAX_H
#define COVLAP_EMIT_SITE_SYNTAX_H

#include "emit/template/template.h"
#include "model/lexer.h"

typedef enum { COLOUR_KEYWORD, COLOUR_COMMENT, COLOUR_STRING, COLOUR_DIRECTIVE } Colour;
enum { COLOUR_COUNT = COLOUR_DIRECTIVE + 1 };

/* What token.html puts around each kind of token. */
typedef struct {
    Str open[COLOUR_COUNT], close[COLOUR_COUNT];
    Keywords keywords;
} SyntaxMarkup;

bool syntax_load_markup(SyntaxMarkup *markup, const TemplateSet *templates, Arena *arena,
                        Error *error);

/* What one line leaves open for the next. */
typedef Lexer SyntaxState;

/* The state at the top of a file, by its suffix. */
SyntaxState syntax_start(Str path);
void syntax_add_line(const SyntaxMarkup *markup, SyntaxState *state, Str line, Buffer *out);

#endif
