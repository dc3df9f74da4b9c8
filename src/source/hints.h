/* Picks the tokens that an outline has to look at, by their neighbours alone and 64 at a time. Most
 * words, such as constants and members that are read, need no more than that. A hint only says what
 * a token may be: whoever takes it decides. */
#ifndef COVLAP_SOURCE_HINTS_H
#define COVLAP_SOURCE_HINTS_H

#include "base/byte_set.h"
#include "source/tokens.h"

/* A bit for each of WINDOW_SIZE tokens. */
typedef struct {
    uint64_t mentioned; /* a word that declares a variable, is called, or stands alone */
    uint64_t set;       /* a word that is assigned to */
    uint64_t all;       /* those, and the marks that end a scope or start a table or a comment */
    uint64_t names;     /* a word that could name a function */
} HintWindow;

typedef VECTOR(HintWindow) Hints;

typedef struct {
    LanguageId language;
    bool assignments;
    bool in_directives;
} HintRequest;

/* Replaces the hints. There is a window for each token. */
void hints_find(Hints *hints, const Tokens *tokens, HintRequest request);

#endif
