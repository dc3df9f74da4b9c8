/* Most C++ symbols use only a small part of the Itanium ABI's grammar. This reads that part several
 * times as fast as libiberty, to the same text, and leaves every other symbol to it. */
#ifndef COVLAP_MODEL_SYMBOL_PLAIN_H
#define COVLAP_MODEL_SYMBOL_PLAIN_H

#include "model/symbol.h"

/* The symbol is followed by a NUL. False, with nothing appended, if it is not plain. */
bool symbol_demangle_plain(Buffer *out, Str symbol, SymbolStyle style);

/* What SYMBOL_GENERIC calls the template parameter with that index. */
static inline Str symbol_parameter_letter(size_t index) {
    static const char letters[] = "TUVWXYZABCDEFGHIJKLMNOPQRS";
    return (Str){&letters[index % (sizeof letters - 1)], 1};
}

#endif
