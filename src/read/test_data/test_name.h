/* The name of a test that was given none. */
#ifndef COVLAP_READ_TEST_DATA_TEST_NAME_H
#define COVLAP_READ_TEST_DATA_TEST_NAME_H

#include "base/arena.h"

/* One line, shortened. `command` has a NUL after each word, and is masked already, since a secret
 * that is cut cannot be recognised. */
Str test_name_from_command(Str command, Arena *arena);

/* Cargo ends a program's name in a hash that changes with the flags. False if there is none. */
bool strip_cargo_hash(Str *program);

#endif
