/* One name for a Rust function in every build. Its symbol holds hashes of the build's settings, and
 * comes in two manglings, of which the older has no type arguments and spells methods otherwise. */
#ifndef COVLAP_MODEL_RUST_PATH_H
#define COVLAP_MODEL_RUST_PATH_H

#include "base/buffer.h"

/* Whether it is mangled, and by rustc. */
bool symbol_is_rust(Str symbol);

/* Appends a demangled name without type arguments and the numbers of closures. A method becomes
 * "m::Mill::grind", or "m::Mill as m::Work::run" if it is a trait's. */
void rust_path_add(Buffer *out, Str demangled);

/* Of a method as above, the name in its trait: "m::Work::run". Empty for any other function, and
 * for the standard library's traits. */
Str rust_path_in_trait(Str path);
/* Whether the method's type is a type parameter, as in "T as m::Work::run". */
bool rust_path_is_for_any_type(Str path);

#endif
