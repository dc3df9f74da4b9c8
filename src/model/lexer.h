/* Splits source text into spans, a line at a time. Colouring, conditions and calls all use it.
 *
 *     Lexer lexer = {.language = language_of(path)};
 *     lexer_start_line(&lexer, line);
 *     for (Span span; lexer_next(&lexer, &span);) ...
 */
#ifndef COVLAP_MODEL_LEXER_H
#define COVLAP_MODEL_LEXER_H

#include "model/language.h"

typedef enum {
    SPAN_WORD,
    SPAN_NUMBER,
    SPAN_MARK, /* one byte of anything else but white space */
    SPAN_STRING,
    SPAN_COMMENT,
    SPAN_DIRECTIVE, /* "#define", without the rest of its line */
} SpanKind;

/* It is not empty, and lies within one line. */
typedef struct {
    SpanKind kind;
    Str text;
} Span;

typedef enum {
    LEXER_CODE,
    LEXER_HEADER_NAME, /* after #include; in the later modes, white space is part of the span */
    LEXER_BLOCK_COMMENT,
    LEXER_LINE_COMMENT,
    LEXER_STRING,
    LEXER_RAW_STRING,
} LexerMode;

/* Set the language, and leave the rest zero. It borrows from the lines so far. */
typedef struct {
    const Language *language;
    const char *begin, *at, *end; /* of the line */
    LexerMode mode;               /* what is still open */
    char quote;                   /* that ends the string */
    Str delimiter;                /* of a raw string */
    unsigned lone_quotes;         /* how many on this line opened nothing */
} Lexer;

/* Every span of the line before has been taken. */
static inline void lexer_start_line(Lexer *lexer, Str line) {
    lexer->begin = lexer->at = line.data ? line.data : "";
    lexer->end = lexer->begin + line.size;
    lexer->lone_quotes = 0;
    /* An empty line has no backslash to continue anything with. */
    if (line.size == 0 && lexer->language->directives && lexer->mode != LEXER_BLOCK_COMMENT &&
        lexer->mode != LEXER_RAW_STRING)
        lexer->mode = LEXER_CODE;
}

/* For each byte: w starts or continues a word, 0 a number, a space is white, . is a plain mark, and
 * ? may open something. The bytes from 128 on are NUL, and count as letters. */
extern const char lexer_classes[256];

static inline bool lexer_is_word_byte(char byte) {
    char class = lexer_classes[(unsigned char)byte];
    return class == 'w' || class == '0' || class == '\0';
}

/* What lexer_next does for all but words and plain marks. */
SpanKind lexer_scan_rare(Lexer *lexer);

/* False at the end of the line. */
static inline bool lexer_next(Lexer *lexer, Span *span) {
    const char *at = lexer->at, *end = lexer->end;
    int class = '?';
    while (lexer->mode <= LEXER_HEADER_NAME && at < end &&
           (class = lexer_classes[(unsigned char)*at]) == ' ')
        at++;
    if (at == end)
        return false;
    class = lexer->mode == LEXER_CODE ? class : '?';
    const char *start = lexer->at = at++;
    if (class == '.') {
        span->kind = SPAN_MARK;
    } else if (class == 'w' || class == '\0') {
        while (at < end && lexer_is_word_byte(*at))
            at++;
        span->kind = SPAN_WORD;
        class = at < end && (*at == '"' || *at == '#') ? '?' : 'w'; /* as in R"(...)" */
    }
    if (class == '?' || class == '0')
        span->kind = lexer_scan_rare(lexer);
    else
        lexer->at = at;
    span->text = str_between(start, lexer->at);
    return true;
}

#endif
