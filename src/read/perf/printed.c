#include "read/perf/printed.h"

#include "base/search.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"
#include "read/perf/line.h"

static uint64_t page_order(uint64_t address) {
    return address >> PERF_PAGE_BITS | address << (64 - PERF_PAGE_BITS);
}

static int compare_symbols(const void *left, const void *right) {
    const ElfSymbol *a = left, *b = right;
    return ORDER_OF(page_order(a->address), page_order(b->address));
}

SymbolFinder symbol_finder_of(const ElfFile *image, const ElfFile *debug_file) {
    SymbolFinder finder = {.image = image};
    elf_file_add_code_symbols(image, &finder.symbols);
    elf_file_add_code_symbols(debug_file, &finder.symbols);
    VECTOR_SORT(&finder.symbols, compare_symbols);
    VECTOR_EACH (const ElfSymbol, symbol, &finder.symbols)
        finder.highest = GREATER(finder.highest, symbol->address + symbol->size);
    return finder;
}

void symbol_finder_free(SymbolFinder *finder) {
    VECTOR_FREE(&finder->symbols);
    buffer_free(&finder->text);
    buffer_free(&finder->other_text);
    *finder = (SymbolFinder){0};
}

static Str own_word(Buffer *text, Str symbol) {
    text->size = 0;
    symbol_demangle(text, symbol_strip_clone(symbol), SYMBOL_BRIEF, NULL);
    return symbol_own_word(buffer_str(text));
}

/* Text may be demangled, and by another demangler than ours. */
static bool is_named(SymbolFinder *finder, const ElfSymbol *symbol, const SampledAddress *sampled) {
    Str ours = str_from(symbol->name), theirs = name_str(sampled->symbol);
    if (symbol->size > 0 && sampled->offset > symbol->size)
        return false;
    if (str_equal(symbol_strip_clone(ours), symbol_strip_clone(theirs)))
        return true;
    return (sampled->guessed || !str_starts_with(theirs, STR("_Z"))) &&
           str_equal(own_word(&finder->text, ours), own_word(&finder->other_text, theirs));
}

static size_t symbols_from(const SymbolFinder *finder, uint64_t address) {
    LOWER_BOUND(low, finder->symbols.count,
                page_order(finder->symbols.items[low].address) < page_order(address));
    return low;
}

static bool starts_at(SymbolFinder *finder, const SampledAddress *sampled, uint64_t start) {
    const ElfSymbols *symbols = &finder->symbols;
    for (size_t i = symbols_from(finder, start);
         i < symbols->count && symbols->items[i].address == start; i++)
        if (is_named(finder, &symbols->items[i], sampled))
            return true;
    return false;
}

/* A program is loaded a whole number of pages away, so a function keeps its place in the page. */
static Fit search_pages(SymbolFinder *finder, const SampledAddress *sampled, uint64_t *start) {
    uint64_t printed = sampled->address - sampled->offset, place = printed & PERF_PAGE_MASK;
    const ElfSymbols *symbols = &finder->symbols;
    Fit fit = FITS_NOWHERE;
    for (size_t i = symbols_from(finder, place);
         i < symbols->count && (symbols->items[i].address & PERF_PAGE_MASK) == place; i++) {
        if (!is_named(finder, &symbols->items[i], sampled))
            continue;
        if (fit == FITS && *start != symbols->items[i].address)
            return FITS_SEVERAL;
        fit = FITS;
        *start = symbols->items[i].address;
    }
    if (fit == FITS)
        finder->load_address = printed - *start;
    return fit;
}

Fit symbol_finder_find(SymbolFinder *finder, const SampledAddress *sampled, uint64_t *start) {
    uint64_t printed = sampled->address - sampled->offset;
    if (elf_file_address_at(finder->image, printed, start) && starts_at(finder, sampled, *start))
        return FITS;
    const uint64_t guesses[] = {printed, printed - finder->load_address};
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        *start = guesses[i];
        if (starts_at(finder, sampled, *start))
            return FITS;
    }
    /* A separate debug file does not say where in the program's file its code lay. */
    bool may_have_moved = printed > finder->highest || !elf_file_has_code(finder->image);
    return may_have_moved && !sampled->guessed ? search_pages(finder, sampled, start)
                                               : FITS_NOWHERE;
}
