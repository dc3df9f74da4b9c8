/* Prepares the debug sections of an ELF file for libdw, which would unpack all that zlib
 * compressed, and before version 0.189 none that zstd did. */
#ifndef COVLAP_BASE_DEBUG_SECTIONS_H
#define COVLAP_BASE_DEBUG_SECTIONS_H

#include <libelf.h>

#include "base/arena.h"

/* Hides those that say nothing of lines and functions, and unpacks zstd into the arena. The file
 * must be open as a private copy. */
void debug_sections_prepare(Elf *elf, Arena *arena);

#endif
