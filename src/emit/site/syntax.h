/* Source text as markup, with colour for the C family. */
#ifndef COVLAP_EMIT_SITE_SYNTAX_H
#define COVLAP_EMIT_SITE_SYNTAX_H

#include "analyze/unrun.h"
#include "base/byte_set.h"
#include "emit/template/template.h"
#include "source/lexer.h"

typedef enum {
    COLOUR_NONE,
    COLOUR_KEYWORD,
    COLOUR_COMMENT,
    COLOUR_STRING,
    COLOUR_DIRECTIVE,
    COLOUR_COUNT
} Colour;

/* What a byte is written as. */
typedef struct {
    char text[7];
    uint8_t size; /* 0: it depends on its neighbours */
} Spelling;

/* What token.html puts around each kind of token, and the tables for finding them. */
typedef struct {
    Str changes[COLOUR_COUNT * COLOUR_COUNT]; /* that close one colour and open another */
    Str open_unrun, close_unrun;
    size_t most_per_byte; /* of all that */
    Spelling spellings[256];
    ByteSet words, small_letters, unchanged;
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
    uint32_t line;                     /* the next to be coloured */
    const LineSpan *unrun, *unrun_end; /* those from that line on */
    Buffer out; /* the lines of the last call, each with a byte after it; then MARKUP_SLACK */
    VECTOR(size_t) starts;  /* of each of those, and then their end */
    VECTOR(uint8_t) events; /* these three are scratch */
    VECTOR(uint64_t) bitmaps;
    VECTOR(Str) words;
} Highlighter;

/* The path gives the language. Comments and strings that open above `line` are not noticed. */
void highlighter_start(Highlighter *highlighter, const SyntaxMarkup *markup, Str path,
                       const SourceText *source, uint32_t line, const LineSpans *unrun);
/* Colours the next lines, of which the source has that many. Each closes its own elements. */
void highlighter_advance(Highlighter *highlighter, uint32_t count);
void highlighter_free(Highlighter *highlighter);

#endif
