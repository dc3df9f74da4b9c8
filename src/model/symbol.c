#include "model/symbol.h"

#include <setjmp.h>
#include <stdlib.h>

#include "base/byte_block.h"
#include "base/limits.h"
#include "base/memory.h"
#include "model/symbol_tree.h"

typedef struct {
    Buffer *out;
    size_t limit; /* on out->size */
    jmp_buf overflow;
    SymbolTree tree; /* to be freed */
} Printer;

/* The demangler cannot be told to stop. Its callback form keeps all its state on the stack, so
 * jumping out of it leaks nothing. */
static void print(const char *text, size_t size, void *context) {
    Printer *printer = context;
    if (printer->out->size + size > printer->limit)
        longjmp(printer->overflow, 1);
    buffer_add(printer->out, (Str){text, size});
}

/* Whether it has "Dp", "sp", "sP" or "sZ". A block may be read at any of its bytes. */
static bool may_hold_pack(Str name) {
    ByteBlock found = {0};
    for (size_t at = 0; at < name.size; at += BYTE_BLOCK_SIZE) {
        ByteBlock first = byte_block_at(name.data + at), second = byte_block_at(name.data + at + 1);
        found |= ((first == 'D') & (second == 'p')) |
                 ((first == 's') & ((second == 'p') | (second == 'P') | (second == 'Z')));
    }
    return byte_block_bits(found) != 0;
}

/* Before it prints a parameter pack, the demangler searches the pattern, following every
 * substitution anew. Nothing is printed meanwhile, so the limit on output cannot stop it. */
static bool hides_huge_pack(Str name, int options) {
    enum { HARMLESS_SUBSTITUTIONS = 12 }; /* each can at most double the tree */
    if (!may_hold_pack(name) || str_count_byte(name, 'S') <= HARMLESS_SUBSTITUTIONS)
        return false;
    SymbolTree tree = symbol_tree_parse(name.data, options);
    bool huge = tree.root && !symbol_tree_fits(&tree, false);
    free(tree.nodes);
    return huge;
}

typedef enum { DEMANGLED, NOT_MANGLED, PAST_LIMIT } Outcome;

/* Rust's older names are also valid C++ names, which end in "17h", sixteen digits and "E". */
static bool may_be_rust(Str symbol) {
    enum { HASH_BYTES = 20 };
    return symbol.data[1] == 'R' || str_find_byte(symbol, '.') != STR_NOT_FOUND || /* a suffix */
           (symbol.size > HASH_BYTES &&
            str_starts_with(str_drop(symbol, symbol.size - HASH_BYTES), STR("17h")));
}

static Outcome print_generic(Printer *printer, const char *symbol, int options) {
    printer->tree = symbol_tree_parse(symbol, options);
    if (!printer->tree.root)
        return NOT_MANGLED;
    if (!symbol_tree_fits(&printer->tree, true))
        return PAST_LIMIT;
    return cplus_demangle_print_callback(options, printer->tree.root, print, printer) ? DEMANGLED
                                                                                      : NOT_MANGLED;
}

static bool print_brief(Buffer *out, const char *symbol) {
    size_t start = out->size;
    SymbolTree tree = symbol_tree_parse(symbol, DMGL_NO_RECURSE_LIMIT);
    bool printed = tree.root && symbol_tree_print(out, &tree);
    free(tree.nodes);
    out->size = printed ? out->size : start;
    return printed;
}

static Outcome run_demanglers(Printer *printer, const char *symbol, int options, bool generic) {
    size_t start = printer->out->size;
    if (setjmp(printer->overflow) != 0)
        return PAST_LIMIT;
    if (may_be_rust(str_from(symbol)) && rust_demangle_callback(symbol, options, print, printer))
        return DEMANGLED;
    printer->out->size = start;
    if (generic)
        return print_generic(printer, symbol, options | DMGL_NO_RECURSE_LIMIT);
    return cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, print, printer)
               ? DEMANGLED
               : NOT_MANGLED;
}

static bool looks_mangled(Str symbol) {
    return str_starts_with(symbol, STR("_Z")) || str_starts_with(symbol, STR("_R"));
}

/* Without LLVM's "file:" or "file;" and Mach-O's extra underscore; empty if it is not mangled. */
static Str mangled_part(Str symbol) {
    Str file;
    if (!looks_mangled(symbol) && !str_cut_last(symbol, ';', &file, &symbol))
        str_cut_last(symbol, ':', &file, &symbol);
    if (str_starts_with(symbol, STR("__Z")))
        symbol = str_drop(symbol, 1);
    return looks_mangled(symbol) ? symbol : STR("");
}

static Outcome demangle(Buffer *out, Str mangled, SymbolStyle style) {
    if (mangled.size == 0 || str_find_byte(mangled, '\0') != STR_NOT_FOUND)
        return NOT_MANGLED;
    if (mangled.size > LIMIT_MANGLED_BYTES)
        return PAST_LIMIT;
    char symbol[LIMIT_MANGLED_BYTES + BYTE_BLOCK_SIZE];
    memcpy(symbol, mangled.data, mangled.size);
    memset(symbol + mangled.size, 0, BYTE_BLOCK_SIZE);
    if (style == SYMBOL_BRIEF && !may_be_rust(mangled) && print_brief(out, symbol))
        return DEMANGLED;
    Printer printer = {.out = out, .limit = out->size + LIMIT_DEMANGLED_BYTES};
    int options = style == SYMBOL_BRIEF  ? 0
                  : style == SYMBOL_FULL ? DMGL_PARAMS | DMGL_ANSI
                                         : DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;
    bool generic = style == SYMBOL_GENERIC;
    if (!generic && hides_huge_pack((Str){symbol, mangled.size}, options | DMGL_NO_RECURSE_LIMIT))
        return PAST_LIMIT;
    Outcome outcome = run_demanglers(&printer, symbol, options, generic);
    free(printer.tree.nodes);
    return outcome;
}

bool symbol_is_mangled(Str symbol) {
    return mangled_part(symbol).size > 0;
}

bool symbol_demangle(Buffer *out, Str symbol, SymbolStyle style, Notices *notices) {
    static const NoticeKind too_large = {
        "large-name", "names past the demangler's limits are shown mangled",
        "none is needed; c++filt --no-recurse-limit decodes one", .flags = NOTICE_EXPECTED};
    size_t start = out->size;
    Str mangled = mangled_part(symbol);
    size_t version = str_find_byte(mangled, '@'); /* "@plt", "@GLIBCXX_3.4" */
    Outcome outcome = demangle(out, str_take(mangled, version), style);
    if (outcome == DEMANGLED) {
        buffer_add(out, str_drop(mangled, version));
        return true;
    }
    if (outcome == PAST_LIMIT && notices != NULL)
        notices_add(notices, &too_large, 1, "%.*s...", STR_SHOWN(str_take(symbol, 80)));
    out->size = start;
    buffer_add(out, symbol);
    return false;
}
