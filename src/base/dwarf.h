/* Which source lines an address of a program stands for: the adapter to libdw. It reads only the
 * compilation units that it is asked about, and nothing from a network. One thread at a time. */
#ifndef COVLAP_BASE_DWARF_H
#define COVLAP_BASE_DWARF_H

#include "base/name.h"
#include "base/vector.h"

typedef struct DebugInfo DebugInfo;

/* A function, and where in it the address lies. Files are normalised; NULL and 0 are unknown. */
typedef struct {
    const Name *function; /* mangled, or else with its scopes, as a demangler would print them */
    const Name *file, *definition_file;
    uint32_t line, definition_line;
} DebugFrame;

typedef VECTOR(DebugFrame) DebugFrames;

/* Where in a function's source some of its code comes from. */
typedef struct {
    const Name *file; /* that defines the function */
    uint32_t definition_line;
    uint32_t line, column; /* 0: an unknown column */
} CodePosition;

typedef VECTOR(CodePosition) CodePositions;

/* NULL if the file has no debug information. It must have been opened as an ElfFile before. */
DebugInfo *debug_info_open(const char *path, NamePool *names);
void debug_info_close(DebugInfo *info);

/* Appends the function that holds the address and then the calls that were inlined there, each
 * inside the one before. The last has the address's own line, and the others that of the call.
 * Appends nothing for code without debug information. */
void debug_info_find(DebugInfo *info, uint64_t address, DebugFrames *frames);
/* The distinct positions of the code of each function, and each inlined call, found so far. */
const CodePositions *debug_info_positions(const DebugInfo *info);
/* Whether functions were missed because the .dwo or .dwp file with them could not be read. */
bool debug_info_lacks_split_units(const DebugInfo *info);

#endif
