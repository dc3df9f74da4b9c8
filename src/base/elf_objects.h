/* Sections of an object file, or of all members of a static library, joined as a linker would. */
#ifndef COVLAP_BASE_ELF_OBJECTS_H
#define COVLAP_BASE_ELF_OBJECTS_H

#include "base/buffer.h"

/* Appends every section of that name, each padded with zeros to a multiple of 8. False if the file
 * is neither a little-endian object file nor an archive, which a thin archive is not. */
bool elf_objects_join(const char *path, const char *name, Buffer *out);

#endif
