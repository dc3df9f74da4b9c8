/* The macros that a file defines, as code. */
#ifndef COVLAP_SOURCE_MACRO_BODIES_H
#define COVLAP_SOURCE_MACRO_BODIES_H

#include "source/tokens.h"

/* Each reads as a function: its name, and its body in braces. The caller frees the result. */
void file_tokens_of_macros(FileTokens *macros, const FileTokens *file);

#endif
