#include "model/symbol.h"

#include <setjmp.h>
#include <stdlib.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#ifdef HAVE_DEMANGLE_H
#include <demangle.h>
#else
#include <libiberty/demangle.h>
#endif

#include "base/byte_block.h"
#include "base/limits.h"
#include "base/memory.h"

typedef struct {
    Buffer *out;
    size_t limit; /* on out->size */
    jmp_buf overflow;
    void *components; /* to be freed */
} Printer;

/* The demangler cannot be told to stop. Its callback form keeps all its state on the stack, so
 * jumping out of it leaks nothing. */
static void print(const char *text, size_t size, void *context) {
    Printer *printer = context;
    if (printer->out->size + size > printer->limit)
        longjmp(printer->overflow, 1);
    buffer_add(printer->out, (Str){text, size});
}

typedef struct demangle_component Component;

typedef struct {
    const Component *first; /* the parser takes them all from one array */
    size_t count;
    size_t budget;
    bool names_parameters; /* whether template parameters are given names on the way */
} ComponentWalk;

static bool has_operands(const Component *component) {
    switch (component->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return false;
    default:
        return true;
    }
}

static bool fits_budget(ComponentWalk *walk, Component *component) {
    static const char letters[] = "TUVWXYZABCDEFGHIJKLMNOPQRS";
    /* A kind of leaf that is not listed above holds numbers or text where the operands would be. */
    if (((uintptr_t)component - (uintptr_t)walk->first) / sizeof *component >= walk->count)
        return true;
    if (walk->budget-- == 0)
        return false;
    if (walk->names_parameters && component->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM)
        cplus_demangle_fill_name(
            component, &letters[(size_t)component->u.s_number.number % (sizeof letters - 1)], 1);
    return !has_operands(component) || (fits_budget(walk, component->u.s_binary.left) &&
                                        fits_budget(walk, component->u.s_binary.right));
}

__attribute__((noinline, no_sanitize_address)) static void fill_stack(int byte) {
    char bytes[512];
    memset(bytes, byte, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

/* Compilers spell `A<T>::x` in two ways. This entry of libiberty picks one by a variable that it
 * never sets, so the stack is filled to try the newer and then the older, as its others do. */
static Component *parse(const char *symbol, int options, void **components) {
    fill_stack(1);
    Component *tree = cplus_demangle_v3_components(symbol, options, components);
    if (tree)
        return tree;
    fill_stack(0);
    return cplus_demangle_v3_components(symbol, options, components);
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
    void *components = NULL;
    Component *tree = parse(name.data, options, &components);
    ComponentWalk walk = {components, 2 * name.size, LIMIT_DEMANGLED_BYTES, false};
    bool huge = tree != NULL && !fits_budget(&walk, tree);
    free(components);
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
    Component *tree = parse(symbol, options, &printer->components);
    if (!tree)
        return NOT_MANGLED;
    ComponentWalk walk = {printer->components, 2 * strlen(symbol), LIMIT_DEMANGLED_BYTES, true};
    if (!fits_budget(&walk, tree))
        return PAST_LIMIT;
    return cplus_demangle_print_callback(options, tree, print, printer) ? DEMANGLED : NOT_MANGLED;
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
    Printer printer = {.out = out, .limit = out->size + LIMIT_DEMANGLED_BYTES};
    int options = style == SYMBOL_BRIEF  ? 0
                  : style == SYMBOL_FULL ? DMGL_PARAMS | DMGL_ANSI
                                         : DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;
    bool generic = style == SYMBOL_GENERIC;
    if (!generic && hides_huge_pack((Str){symbol, mangled.size}, options | DMGL_NO_RECURSE_LIMIT))
        return PAST_LIMIT;
    Outcome outcome = run_demanglers(&printer, symbol, options, generic);
    free(printer.components);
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
