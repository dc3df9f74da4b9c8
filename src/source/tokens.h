/* A whole source file as tokens, without comments, for reading its structure. */
#ifndef COVLAP_SOURCE_TOKENS_H
#define COVLAP_SOURCE_TOKENS_H

#include "base/number.h"
#include "model/source.h"
#include "source/language.h"

/* A token's mark is its punctuation, or one of these. */
enum {
    MARK_NONE = 0, /* outside the file */
    MARK_WORD = 'a',
    MARK_NUMBER = '0',
    MARK_STRING = 's',
    MARK_DIRECTIVE = 'd',
    MARK_AND = '\n' + 1, /* && */
    MARK_OR,
    MARK_SCOPE,     /* :: */
    MARK_ARROW,     /* -> */
    MARK_FAT_ARROW, /* => */
    MARK_SHIFT,     /* <<; ">>" is two tokens, as templates need it */
    MARK_EQUAL,
    MARK_UNEQUAL,
    MARK_AT_MOST,
    MARK_AT_LEAST,
    MARK_INCREMENT,
    MARK_DECREMENT,
};

static inline bool mark_compares(unsigned mark) {
    return mark == '<' || mark == '>' || mark == MARK_EQUAL || mark == MARK_UNEQUAL ||
           mark == MARK_AT_MOST || mark == MARK_AT_LEAST;
}

typedef struct {
    uint32_t offset, line;
    uint32_t to_partner; /* added to its index, that of the matching bracket; 0: there is none */
    uint16_t size;       /* saturates */
    uint16_t mark;
} Token;

typedef struct {
    uint32_t first, end;
} TokenRange;

static inline bool token_range_holds(TokenRange range, uint32_t at) {
    return at >= range.first && at < range.end;
}

/* It borrows the source's text. Every function here takes any index, even one that has wrapped. */
typedef struct {
    const char *text;
    VECTOR(Token) all;
} Tokens;

/* A zeroed one is empty. It can be filled again and again. */
typedef struct {
    const Language *language;
    Tokens code;                  /* without directives, and without what `#if 0` leaves out */
    Tokens directives;            /* each #define and #include starts with a MARK_DIRECTIVE */
    VECTOR(uint32_t) line_starts; /* for each line, the first code token at or after it */
} FileTokens;

void file_tokens_read(FileTokens *tokens, const SourceText *source, Str path);
void file_tokens_free(FileTokens *tokens);

static inline uint32_t tokens_count(const Tokens *tokens) {
    return (uint32_t)tokens->all.count;
}

/* The first code token at or after the line, which may be the count. */
static inline uint32_t tokens_from_line(const FileTokens *tokens, uint32_t line) {
    return line < tokens->line_starts.count ? tokens->line_starts.items[line]
                                            : tokens_count(&tokens->code);
}

/* In bytes, from 1. */
uint32_t token_column(const FileTokens *tokens, uint32_t at);
/* The first code token that ends after that place. */
uint32_t token_at(const FileTokens *tokens, uint32_t line, uint32_t column);

static inline unsigned token_mark(const Tokens *tokens, uint32_t at) {
    return at < tokens->all.count ? tokens->all.items[at].mark : MARK_NONE;
}

static inline uint32_t token_line(const Tokens *tokens, uint32_t at) {
    return at < tokens->all.count ? tokens->all.items[at].line : 0;
}

static inline uint32_t token_partner(const Tokens *tokens, uint32_t at) {
    return at < tokens->all.count ? at + tokens->all.items[at].to_partner : at;
}

static inline Str token_text(const Tokens *tokens, uint32_t at) {
    if (at >= tokens->all.count)
        return STR("");
    return (Str){tokens->text + tokens->all.items[at].offset, tokens->all.items[at].size};
}

#define TOKEN_IS(tokens, at, word) str_equal(token_text(tokens, at), STR(word))

/* Whether it has no letter from a to z. */
bool is_in_capitals(Str word);

static inline bool token_is_in_capitals(const Tokens *tokens, uint32_t at) {
    return is_in_capitals(token_text(tokens, at));
}

/* Words that each stand between spaces: WORD_LIST(" if while "). */
typedef struct {
    const char *words; /* a block can be read at any of its bytes */
    size_t size;
} WordList;

#define WORD_LIST(literal)                                                                         \
    { "" literal "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", sizeof(literal) - 1 }

bool is_in_list(Str word, WordList list);

static inline bool token_is_in_list(const Tokens *tokens, uint32_t at, WordList list) {
    return token_mark(tokens, at) == MARK_WORD && is_in_list(token_text(tokens, at), list);
}

#define IS_AMONG(word, literal) is_in_list(word, (WordList)WORD_LIST(literal))
#define TOKEN_IS_AMONG(tokens, at, literal)                                                        \
    token_is_in_list(tokens, at, (WordList)WORD_LIST(literal))

/* The next and the previous token, past a whole bracketed group if one starts or ends here. */
static inline uint32_t token_after(const Tokens *tokens, uint32_t at) {
    uint32_t partner = token_partner(tokens, at);
    return (partner > at ? partner : at) + 1;
}

static inline uint32_t token_before(const Tokens *tokens, uint32_t at) {
    uint32_t partner = token_partner(tokens, at);
    return (partner < at ? partner : at) - 1;
}

/* For a `<` that opens template arguments, the `>` that closes them, and the reverse. Otherwise,
 * as far as tokens can tell, `at` itself. */
uint32_t token_angle_partner(const Tokens *tokens, uint32_t at);

/* Appends the tokens from `first` up to `end` as written, on one line, and cut short if long. */
void tokens_join(Buffer *out, const Tokens *tokens, uint32_t first, uint32_t end);

#endif
