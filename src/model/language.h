/* What sets the languages of the C family apart, as far as their tokens go. */
#ifndef COVLAP_MODEL_LANGUAGE_H
#define COVLAP_MODEL_LANGUAGE_H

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
    LanguageId id;
    const char *suffixes; /* each between spaces */
    const char *keywords; /* beside those that all share */
    bool directives;      /* #include */
    bool raw_strings;     /* R"x(...)x" */
    bool backticks;       /* `...`, over several lines */
} Language;

/* By the path's suffix. Never NULL. */
const Language *language_of(Str path);

enum { KEYWORD_SLOTS = 1024 };

/* The keywords of every language, by hash. */
typedef struct {
    struct {
        Str word;
        unsigned languages;
    } slots[KEYWORD_SLOTS];
} Keywords;

/* Fills a zeroed one. */
void keywords_index(Keywords *keywords);
/* `word` is not empty. */
bool keywords_contain(const Keywords *keywords, const Language *language, Str word);

#endif
