/* The spellings that one function has in profiles and in coverage. */
#ifndef COVLAP_MODEL_SYMBOL_MATCH_H
#define COVLAP_MODEL_SYMBOL_MATCH_H

#include "base/buffer.h"

/* The symbol without the "FILE:" or "FILE;" by which LLVM says whose static function it is. `unit`
 * gets that file, or empty text. */
Str symbol_strip_unit(Str symbol, Str *unit);
/* The same, and without "@plt", "@VERSION" or the suffixes of clones, such as ".isra.0". */
Str symbol_strip_clone(Str symbol);

/* Appends the complete-object (C1, D1) spelling of a base-object (C2, D2) constructor or
 * destructor, or the reverse. False, with nothing appended, for any other symbol. */
bool symbol_other_variant(Buffer *out, Str symbol);

#endif
