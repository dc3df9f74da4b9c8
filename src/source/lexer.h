/* Tells plain code from what interrupts it. Colouring, conditions and calls all use this.
 *
 *     Lexer lexer = lexer_start(language_of(path), text);
 *     for (Span span; lexer_next(&lexer, &span);) ...
 *
 * That gives every span. For a large text, lexer_next_special is several times as fast, and leaves
 * the plain code between its spans to be read in blocks.
 */
#ifndef COVLAP_SOURCE_LEXER_H
#define COVLAP_SOURCE_LEXER_H

#include "base/byte_block.h"
#include "base/number.h"
#include "model/source.h"
#include "source/language.h"

typedef enum {
    SPAN_WORD,
    SPAN_NUMBER,
    SPAN_MARK, /* one byte of anything else but white space */
    SPAN_STRING,
    SPAN_COMMENT,
    SPAN_DIRECTIVE, /* "#define", without the rest of its line */
    SPAN_LINE_END,  /* unless a backslash joins the lines, which counts as white space */
    SPAN_END,       /* of the text; it is empty */
} SpanKind;

/* Strings and comments may take several lines. */
typedef struct {
    SpanKind kind;
    Str text;
    bool has_lines; /* false only for a string that surely has no line end */
} Span;

/* It borrows the text. */
typedef struct {
    const Language *language;
    const char *begin, *at, *end;
    bool names_header;    /* the last span was an #include before a `<` */
    unsigned lone_quotes; /* how many opened nothing, on the line that ends at `lone_line_end` */
    const char *lone_line_end;
    Span special; /* the last that was found; it ends at `at` */
    Str plain;    /* for lexer_next: what is left before that */
} Lexer;

/* SOURCE_SLACK bytes after the text are readable, as they are in a SourceText. */
Lexer lexer_start(const Language *language, Str text);
/* Finds the next comment, string, directive or number with quotes in it (1'000); at last, SPAN_END.
 */
void lexer_next_special(Lexer *lexer);
/* False at the end. A lexer serves either this or lexer_next_special. */
bool lexer_next(Lexer *lexer, Span *span);

/* The first line end from `at` on that no backslash continues, or else `end`. */
const char *logical_line_end(const char *at, const char *end);

/* For each byte: `a` for a letter, `0` for a digit, a space for white space and control characters,
 * and else the byte itself. Letters include _, $ and all from 128 on. */
extern const char lexer_classes[256];

static inline bool lexer_is_word_byte(char byte) {
    char class = lexer_classes[(unsigned char)byte];
    return class == 'a' || class == '0';
}

/* The same bytes, for byte_set_of. */
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define WORD_BYTES "$0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_" SMALL_LETTERS "\x80"

#endif
