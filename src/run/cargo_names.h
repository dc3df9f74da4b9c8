/* Cargo, rustdoc and nextest name their programs anew for each build or run. A command here has a
 * NUL after each word. */
#ifndef COVLAP_RUN_CARGO_NAMES_H
#define COVLAP_RUN_CARGO_NAMES_H

#include "base/arena.h"

/* False unless one of them started the command. Else gives a name for the test, and what tells it
 * from others of its folder, in any build. */
bool cargo_identify(Str command, Str *name, Str *identity, Arena *arena);

#endif
