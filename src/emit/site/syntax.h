/* Source text as markup, a line at a time, with colour for the C family. */
#ifndef COVLAP_EMIT_SITE_SYNTAX_H
#define COVLAP_EMIT_SITE_SYNTAX_H

#include "emit/template/template.h"

typedef enum { TOKEN_KEYWORD, TOKEN_COMMENT, TOKEN_STRING, TOKEN_DIRECTIVE } Token;
enum { TOKEN_COUNT = TOKEN_DIRECTIVE + 1, KEYWORD_SLOTS = 1024 };

typedef struct Language Language;

typedef struct {
    Str word;
    unsigned languages;
} Keyword;

/* What token.html puts around each kind of token, and the keywords by hash. */
typedef struct {
    Str open[TOKEN_COUNT], close[TOKEN_COUNT];
    Keyword keywords[KEYWORD_SLOTS];
} SyntaxMarkup;

bool syntax_load_markup(SyntaxMarkup *markup, const TemplateSet *templates, Arena *arena,
                        Error *error);

typedef enum { IN_CODE, IN_BLOCK_COMMENT, IN_LINE_COMMENT, IN_STRING, IN_RAW_STRING } SyntaxMode;

/* What one line leaves open for the next. It borrows from the lines so far. */
typedef struct {
    const Language *language; /* NULL: plain text */
    SyntaxMode mode;
    char quote;    /* that ends the string */
    Str delimiter; /* of a C++ raw string */
} SyntaxState;

/* The state at the top of a file, by its suffix. */
SyntaxState syntax_start(Str path);
void syntax_add_line(const SyntaxMarkup *markup, SyntaxState *state, Str line, Buffer *out);

#endif
