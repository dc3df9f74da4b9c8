/* Perl-compatible regular expressions. Threads may share a compiled one. */
#ifndef COVLAP_BASE_REGEX_H
#define COVLAP_BASE_REGEX_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/notice.h"
#include "base/str.h"
#include "base/vector.h"

typedef struct Regex Regex;

/* `notices` hears of each match that the library gives up on. It must outlive the matching. */
Regex *regex_compile(const char *pattern, Notices *notices, Error *error);
/* Matches where any of the patterns does. With no patterns, *regex is NULL. */
bool regex_compile_any(const TextList *patterns, Notices *notices, Regex **regex, Error *error);
/* Searches anywhere in the text. A NULL regex matches nothing. */
bool regex_matches(const Regex *regex, Str text);
/* Gives each pattern that has not matched so far. */
void regex_list_unused(const Regex *regex, TextList *patterns);
/* Of the first pattern. The replacement may hold $1 and ${1}. */
void regex_replace(const Regex *regex, const char *replacement, bool everywhere, Buffer *text);
void regex_free(Regex *regex);

#endif
