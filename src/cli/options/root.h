/* The project's top folder. */
#ifndef COVLAP_CLI_OPTIONS_ROOT_H
#define COVLAP_CLI_OPTIONS_ROOT_H

#include "base/buffer.h"
#include "cli/options/arguments.h"

/* --root, else the enclosing git work tree, else the current folder: absolute, normalised and
 * followed by a NUL. It replaces the buffer's contents. The folder need not exist, since a
 * tracefile's may be on another machine. */
Str root_find(const Arguments *arguments, Buffer *out);

#endif
