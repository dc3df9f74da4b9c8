/* A fuzz target for each parser. Most run a whole command, so that whatever a reader lets through
 * also meets the analyses and the writers. The unit tests replay tests/data/fuzz through them. */
#ifndef COVLAP_TESTS_FUZZ_TARGETS_H
#define COVLAP_TESTS_FUZZ_TARGETS_H

#include "base/str.h"

typedef struct FuzzTarget FuzzTarget;

/* A variant, from 0 to one less than this, picks the command that gets the input. */
enum { FUZZ_VARIANTS = 7 };

/* NULL past the last one. */
const FuzzTarget *fuzz_target_at(size_t index);
const char *fuzz_target_name(const FuzzTarget *target);

/* Writes files into the current folder. Returns whether the input was accepted, and aborts if a
 * command ends in any way other than success or a refusal. */
bool fuzz_target_run(const FuzzTarget *target, Str bytes, size_t variant);

#endif
