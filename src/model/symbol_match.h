/* The spellings that one function has in profiles and in coverage. */
#ifndef COVLAP_MODEL_SYMBOL_MATCH_H
#define COVLAP_MODEL_SYMBOL_MATCH_H

#include "base/buffer.h"

/* The symbol without a "FILE:" or "FILE;" prefix, "@plt" or "@VERSION", and the suffixes of clones
 * such as ".isra.0" and ".cold". `file` (may be NULL) gets the prefix, or empty text. */
Str symbol_strip_clone(Str symbol, Str *file);

/* Appends the complete-object (C1, D1) spelling of a base-object (C2, D2) constructor or
 * destructor, or the reverse. False, with nothing appended, for any other symbol. */
bool symbol_other_variant(Buffer *out, Str symbol);

#endif
