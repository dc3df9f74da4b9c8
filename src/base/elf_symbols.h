/* The names of the code in an ELF file. */
#ifndef COVLAP_BASE_ELF_SYMBOLS_H
#define COVLAP_BASE_ELF_SYMBOLS_H

#include "base/arena.h"
#include "base/elf_file.h"
#include "base/vector.h"

typedef enum { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL } SymbolBinding;

typedef struct {
    const char *name; /* lives as long as the file is open */
    uint64_t address, size;
    uint64_t limit; /* where its section ends, and with it a symbol without a size */
    SymbolBinding binding;
    uint32_t order; /* free for a stable sort */
} ElfSymbol;

typedef VECTOR(ElfSymbol) ElfSymbols;

/* Both accept a zeroed file. */
void elf_file_add_code_symbols(const ElfFile *file, ElfSymbols *symbols);
/* The stubs through which it calls into shared libraries, as "NAME@plt". Call it after the other,
 * whose symbols name the functions that the loader picks for the processor. */
void elf_file_add_stubs(const ElfFile *file, Arena *names, ElfSymbols *symbols);

#endif
