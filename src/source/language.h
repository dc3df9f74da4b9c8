/* What sets the languages of the C family apart, as far as their tokens go. */
#ifndef COVLAP_SOURCE_LANGUAGE_H
#define COVLAP_SOURCE_LANGUAGE_H

#include "base/byte_block.h"
#include "base/str.h"

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX, /* and headers, which may be either */
    LANGUAGE_JAVA,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_GO,
    LANGUAGE_RUST,
    LANGUAGE_OTHER, /* only C's comments and quotes mean anything */
} LanguageId;

typedef struct {
    const char *suffixes; /* each between spaces */
    const char *keywords; /* beside those that all share */
    LanguageId id;
    bool directives;  /* #include */
    bool raw_strings; /* R"x(...)x" */
    bool backticks;   /* `...`, over several lines */
} Language;

/* By the path's suffix. Never NULL. */
const Language *language_of(Str path);

bool path_is_header(Str path);

enum { KEYWORD_SLOTS = 1024, LONGEST_KEYWORD = BYTE_BLOCK_SIZE };

/* The keywords of every language, by hash. The languages are a bit each. */
typedef struct {
    ByteBlock words[KEYWORD_SLOTS]; /* with zeros after them */
    uint8_t languages[KEYWORD_SLOTS];
    uint8_t possible[1 << 13]; /* by keyword_sketch, to spare most words the search */
} Keywords;

/* Fills a zeroed one. */
void keywords_index(Keywords *keywords);

/* In these, `word` has 1 to LONGEST_KEYWORD bytes, and that many can be read. */
static inline size_t keyword_sketch(Str word) {
    const unsigned char *bytes = (const unsigned char *)word.data;
    return (bytes[0] * 1031U + bytes[word.size / 2] * 97U + bytes[word.size - 1] * 353U +
            word.size * 7) &
           8191;
}

static inline bool keywords_may_contain(const Keywords *keywords, LanguageId language, Str word) {
    return keywords->possible[keyword_sketch(word)] >> language & 1;
}

bool keywords_contain(const Keywords *keywords, LanguageId language, Str word);

#endif
