/* What sets the languages of the C family apart, as far as colour goes. */
#ifndef COVLAP_EMIT_SITE_LANGUAGE_H
#define COVLAP_EMIT_SITE_LANGUAGE_H

#include "emit/site/syntax.h"

struct Language {
    const char *suffixes; /* each between spaces */
    const char *keywords; /* beside those that all share */
    bool directives;      /* #include */
    bool raw_strings;     /* R"x(...)x" */
    bool backticks;       /* `...`, over several lines */
    bool lifetimes;       /* 'a opens nothing, and strings may span lines */
};

/* NULL if the file is not of the family. */
const Language *language_of(Str path);
void language_index_keywords(Keyword slots[KEYWORD_SLOTS]);
/* `word` is not empty. */
bool language_has_keyword(const Language *language, const Keyword slots[KEYWORD_SLOTS], Str word);

#endif
