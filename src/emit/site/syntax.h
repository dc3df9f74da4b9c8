/* Source text as markup, with colour for the C family. */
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

/* Goes down one source. It borrows all that it is given. A zeroed one can be started, and one that
 * is started again reuses its memory. */
typedef struct {
    const SyntaxMarkup *markup;
    const SourceText *source;
    Lexer lexer;
    const char *written;               /* the text before this is done */
    const char *keyword_end;           /* of the last one */
    uint32_t line;                     /* the next to be coloured */
    const LineSpan *unrun, *unrun_end; /* those that are not yet wholly written */
    Str unrun_text;                    /* of the first of them; past the source if there is none */
    Buffer out;                        /* the lines of the last call, each with a line end */
    VECTOR(size_t) starts;             /* of each of those, and then their end */
} Highlighter;

/* The path gives the language. Comments and strings that open above `line` are not noticed. */
void highlighter_start(Highlighter *highlighter, const SyntaxMarkup *markup, Str path,
                       const SourceText *source, uint32_t line, const LineSpans *unrun);
/* Colours the next lines, of which the source has that many. Each closes its own elements. */
void highlighter_advance(Highlighter *highlighter, uint32_t count);
void highlighter_free(Highlighter *highlighter);

#endif
