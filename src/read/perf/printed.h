/* Finds a frame that perf script printed among a file's symbols. The printed address may be that
 * in the file, or that at run time, and the symbol may be demangled. */
#ifndef COVLAP_READ_PERF_PRINTED_H
#define COVLAP_READ_PERF_PRINTED_H

#include "base/elf_symbols.h"
#include "read/perf/program.h"

typedef struct {
    const ElfFile *image;
    ElfSymbols symbols; /* ordered by place in the page, then by address */
    uint64_t highest, load_address;
    Buffer text, other_text;
} SymbolFinder;

/* Both files are borrowed, and the second may be zeroed. */
SymbolFinder symbol_finder_of(const ElfFile *image, const ElfFile *debug_file);
/* Accepts a zeroed one, and leaves one. */
void symbol_finder_free(SymbolFinder *finder);

typedef enum { FITS, FITS_SEVERAL, FITS_NOWHERE } Fit;

/* Where the sampled function starts, among the addresses that the file was linked for. */
Fit symbol_finder_find(SymbolFinder *finder, const SampledAddress *sampled, uint64_t *start);

#endif
