/* Splits source text into spans, a line at a time. Colouring, conditions and calls all use it.
 *
 *     Lexer lexer = {.language = language_of(path)};
 *     lexer_start_line(&lexer, line);
 *     for (Span span; lexer_next(&lexer, &span);) ...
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

/* Set the first two, and leave the rest zero. It borrows from the lines so far. */
typedef struct {
    const Language *language;
    bool skips_marks;                /* most spans of kind SPAN_MARK may be left out */
    const char *begin, *at, *end;    /* of the line */
    const char *window, *window_end; /* the bytes that the next two have a bit for */
    uint64_t starts, words; /* where spans that are yet to come start; the bytes of words */
    LexerMode mode;         /* what is still open */
    char quote;             /* that ends the string */
    Str delimiter;          /* of a raw string */
    unsigned lone_quotes;   /* how many on this line opened nothing */
} Lexer;

/* Every span of the line before has been taken. SOURCE_SLACK bytes after the line are readable, as
 * they are in a SourceText. */
static inline void lexer_start_line(Lexer *lexer, Str line) {
    lexer->begin = lexer->at = lexer->window_end = line.data ? line.data : "";
    lexer->starts = 0;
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

/* Sorts up to 64 bytes at once. A branch for each byte would mostly be mispredicted. */
static inline void lexer_fill_window(Lexer *lexer) {
    const char *window = lexer->window = lexer->at;
    size_t size = LESSER((size_t)(lexer->end - window), (size_t)SOURCE_SLACK);
    uint64_t words = 0, others = 0;
    for (size_t at = 0; at < size; at += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(window + at), lower = bytes | 0x20;
        ByteBlock word = ((lower >= 'a') & (lower <= 'z')) | ((bytes >= '0') & (bytes <= '9')) |
                         (bytes == '_') | (bytes == '$') | (bytes < 0);
        ByteBlock other = lexer->skips_marks && lexer->mode == LEXER_CODE
                              ? (bytes == '"') | (bytes == '#') | (bytes == '\'') | (bytes == '/') |
                                    (bytes == '`')
                              : ~((bytes == ' ') | ((bytes >= '\t') & (bytes <= '\r')));
        words |= (uint64_t)byte_block_bits(word) << at;
        others |= (uint64_t)byte_block_bits(other) << at;
    }
    uint64_t inside = UINT64_MAX >> (64 - size);
    lexer->words = words & inside;
    lexer->starts = (words | others) & ~(words & words << 1) & inside;
    lexer->window_end = window + size;
}

/* Goes on from `at`, after a span that the window does not show. */
static inline void lexer_resume(Lexer *lexer) {
    bool in_window = lexer->at < lexer->window_end && lexer->mode == LEXER_CODE;
    size_t done = in_window ? (size_t)(lexer->at - lexer->window) : 0;
    lexer->starts =
        in_window ? (lexer->starts | (lexer->words & (uint64_t)1 << done)) & UINT64_MAX << done : 0;
    lexer->window_end = in_window ? lexer->window_end : lexer->at;
}

/* False at the end of the line. */
static inline __attribute__((always_inline)) bool lexer_next(Lexer *lexer, Span *span) {
    while (lexer->starts == 0) {
        lexer->at = lexer->window_end;
        if (lexer->at == lexer->end)
            return false;
        if (lexer->mode > LEXER_HEADER_NAME)
            break;
        lexer_fill_window(lexer);
    }
    const char *start = lexer->at;
    if (lexer->starts != 0) {
        unsigned bit = (unsigned)__builtin_ctzll(lexer->starts);
        unsigned word_size = (unsigned)__builtin_ctzll(~(lexer->words >> bit) | (uint64_t)1 << 63);
        start = lexer->window + bit;
        const char *end = start + word_size + (word_size == 0);
        char class = lexer_classes[(unsigned char)*start];
        lexer->starts &= lexer->starts - 1;
        /* A word may run on past the window, or open something, as in R"(...)" and 1'000. */
        bool plain = (class != '?') & (lexer->mode == LEXER_CODE) & (bit + word_size < 63) &
                     ((word_size == 0) | (lexer_classes[(unsigned char)*end] != '?'));
        if (plain) {
            lexer->at = end;
            *span = (Span){word_size == 0 ? SPAN_MARK
                           : class == '0' ? SPAN_NUMBER
                                          : SPAN_WORD,
                           str_between(start, end)};
            return true;
        }
    }
    lexer->at = start;
    SpanKind kind = lexer_scan_rare(lexer);
    *span = (Span){kind, str_between(start, lexer->at)};
    lexer_resume(lexer);
    return true;
}

#endif
