/* The names that people see, on pages and in the terminal. They depend on the symbol alone, so a
 * function has the same one in every report. JSON, CSV and ids never use them.
 *
 * Both leave out anonymous namespaces, ABI tags, the standard library's default arguments and the
 * signatures of lambdas. The symbol may be demangled already. If it is mangled and cannot be
 * decoded, they append it as it is and return false. Any thread may call them. */
#ifndef COVLAP_MODEL_SYMBOL_DISPLAY_H
#define COVLAP_MODEL_SYMBOL_DISPLAY_H

#include "base/buffer.h"

#define ELLIPSIS "\u2026"

/* The name that all instances of a template share: `geo::scale(int)`, `max<…>(T, T)`,
 * `Box<…>::put(…)`, `main::{lambda#1}`. Long parameter lists are shortened. */
bool symbol_add_display_name(Buffer *out, Str symbol);

/* The name of one instance: `Box<int>::put(int const&)`. */
bool symbol_add_instance_name(Buffer *out, Str symbol);
/* The same for a name that is demangled. */
void symbol_add_tidy_name(Buffer *out, Str name);

#endif
