/* The macros that a file defines, as code. */
#ifndef COVLAP_SOURCE_MACRO_BODIES_H
#define COVLAP_SOURCE_MACRO_BODIES_H

#include "base/map.h"
#include "source/tokens.h"

/* Each reads as a function: its name, and its body in braces. The caller frees the result. */
void file_tokens_of_macros(FileTokens *macros, const FileTokens *file);

/* What a macro that the file defines once, and from no others, does with tests. */
typedef struct {
    bool is_known;
    enum {
        MACRO_VALUE,
        MACRO_IF, /* these have one such head, and no `else` */
        MACRO_LOOP,
        MACRO_LOOP_HEAD, /* its body follows the use */
    } kind;
    uint32_t operators; /* && and || */
    bool varies;        /* whatever its arguments are */
} MacroShape;

/* Replaces the contents of the map, which macro_shape reads. */
void macro_shapes_read(Map *shapes, const FileTokens *file);
MacroShape macro_shape(const Map *shapes, const Tokens *tokens, uint32_t name);

#endif
