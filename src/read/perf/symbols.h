/* The function at each address of a module. Of several names for one address, it takes the one
 * that perf shows. */
#ifndef COVLAP_READ_PERF_SYMBOLS_H
#define COVLAP_READ_PERF_SYMBOLS_H

#include "base/elf_symbols.h"
#include "read/perf/copies.h"

/* A zeroed one is empty. */
typedef struct {
    ElfSymbols symbols;
    uint64_t shift; /* from a sampled address to the table's */
    Arena names;    /* those that are in no open file */
} SymbolTable;

/* Call it once all symbols are added. */
void symbol_table_finish(SymbolTable *table);
/* NULL if no symbol holds the address. */
const ElfSymbol *symbol_table_find(const SymbolTable *table, uint64_t address);
void symbol_table_free(SymbolTable *table);

/* Both fill and finish an empty table, and leave it empty if they find no list of symbols. */
void symbol_table_read_jit_map(SymbolTable *table, Copies *copies);
void symbol_table_read_kernel(SymbolTable *table, Copies *copies);

/* Whether the module belongs to the kernel that this machine runs. `id` is that of its part. */
bool is_of_running_kernel(const Copies *copies, const Name *id);

#endif
