/* Source text as markup, a line at a time, with colour for the C family. */
#ifndef COVLAP_EMIT_SITE_SYNTAX_H
#define COVLAP_EMIT_SITE_SYNTAX_H

#include "analyze/unrun.h"
#include "emit/template/template.h"
#include "source/lexer.h"

typedef enum {
    COLOUR_KEYWORD,
    COLOUR_COMMENT,
    COLOUR_STRING,
    COLOUR_DIRECTIVE,
    COLOUR_UNRUN
} Colour;
enum { COLOUR_COUNT = COLOUR_UNRUN + 1 };

/* What token.html puts around each kind of token. */
typedef struct {
    Str open[COLOUR_COUNT], close[COLOUR_COUNT];
    Keywords keywords;
} SyntaxMarkup;

bool syntax_load_markup(SyntaxMarkup *markup, const TemplateSet *templates, Arena *arena,
                        Error *error);

/* What one line leaves open for the next. */
typedef struct {
    Lexer lexer;
    const LineSpans *unrun;
    size_t next_span;
} SyntaxState;

/* The state at the top of a file, by its suffix. It borrows the spans. */
SyntaxState syntax_start(Str path, const LineSpans *unrun);

/* Lines come in ascending order. Returns whether some of the text was marked as never run. */
bool syntax_add_line(const SyntaxMarkup *markup, SyntaxState *state, uint32_t number, Str line,
                     Buffer *out);

#endif
