/* Symbol names as people read them. */
#ifndef COVLAP_MODEL_SYMBOL_H
#define COVLAP_MODEL_SYMBOL_H

#include "base/buffer.h"
#include "base/notice.h"

typedef enum {
    SYMBOL_FULL,      /* with parameters: geo::scale(int) */
    SYMBOL_BRIEF,     /* without parameters and return type, as perf prints it: geo::scale */
    SYMBOL_SIGNATURE, /* with parameters, but without the return type that a template has */
    /* The same, with T, U, ... where the source has template parameters: max<int>(T, T). It also
     * reads names that the others cannot, such as those of templated conversion operators. */
    SYMBOL_GENERIC,
} SymbolStyle;

/* Appends the demangled form of a C++ or Rust name, without LLVM's "file:" prefix but with any
 * "@plt" or "@VERSION". Any other name
 * is appended as it is, and so is one past the demangler's limits, which also raises a notice if
 * `notices` is not NULL. Returns whether it was demangled. Any thread may call it. */
bool symbol_demangle(Buffer *out, Str symbol, SymbolStyle style, Notices *notices);

/* Whether it is spelled as a mangled name, be it one that can be decoded or not. */
bool symbol_is_mangled(Str symbol);

#endif
