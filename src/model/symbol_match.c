#include "model/symbol_match.h"

#include <libiberty/demangle.h>

/* libiberty parses on the stack, in space that grows with the name. */
enum { MAX_PARSED_BYTES = 4096 };

static bool is_linker_name(Str text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        if (!letter && !is_digit(c) && c != '_' && c != '.' && c != '$' && c != '@')
            return false;
    }
    return text.size > 0;
}

Str symbol_strip_unit(Str symbol, Str *unit) {
    Str before, after;
    *unit = STR("");
    if (str_starts_with(symbol, STR("_Z")))
        return symbol;
    for (const char *separator = ";:"; *separator; separator++)
        if (str_cut_last(symbol, *separator, &before, &after) && is_linker_name(after) &&
            str_contains(before, STR(".")) && !str_ends_with(before, STR(":"))) {
            *unit = before;
            return after;
        }
    return symbol;
}

static bool is_number(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]))
            return false;
    return text.size > 0;
}

static bool strip_clone_suffix(Str *symbol) {
    static const char *const kinds[] = {"cold",     "isra", "constprop", "part",
                                        "lto_priv", "llvm", "__uniq",    "localalias"};
    Str rest, word;
    if (!str_cut_last(*symbol, '.', &rest, &word))
        return false;
    if (is_number(word) && !str_cut_last(rest, '.', &rest, &word))
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds) && rest.size > 0; i++)
        if (str_equal(word, str_from(kinds[i]))) {
            *symbol = rest;
            return true;
        }
    return false;
}

Str symbol_strip_clone(Str symbol) {
    Str unit;
    symbol = symbol_strip_unit(symbol, &unit);
    size_t version = str_find_byte(symbol, '@');
    if (version != STR_NOT_FOUND && version > 0 && is_linker_name(str_drop(symbol, version)))
        symbol.size = version;
    while (strip_clone_suffix(&symbol))
        ;
    return symbol;
}

/* 1 for a complete-object constructor or destructor, 2 for a base-object one, else 0. */
static int variant_of(const char *symbol) {
    enum gnu_v3_ctor_kinds constructor = is_gnu_v3_mangled_ctor(symbol);
    if (constructor == gnu_v3_complete_object_ctor || constructor == gnu_v3_base_object_ctor)
        return constructor == gnu_v3_complete_object_ctor ? 1 : 2;
    enum gnu_v3_dtor_kinds destructor = is_gnu_v3_mangled_dtor(symbol);
    return destructor == gnu_v3_complete_object_dtor ? 1
           : destructor == gnu_v3_base_object_dtor   ? 2
                                                     : 0;
}

bool symbol_other_variant(Buffer *out, Str symbol) {
    if (!str_starts_with(symbol, STR("_Z")) || symbol.size > MAX_PARSED_BYTES)
        return false;
    size_t start = out->size;
    buffer_add(out, symbol);
    char *text = buffer_text(out) + start;
    int variant = variant_of(text);
    /* Identifiers can hold "C1" too. The real code is the one whose change the parser notices. */
    for (size_t i = 1; variant != 0 && i < symbol.size; i++) {
        char before = text[i - 1];
        if (text[i] != '0' + variant || (before != 'C' && before != 'D' && before != 'I'))
            continue;
        text[i] = variant == 1 ? '2' : '1';
        if (variant_of(text) == 3 - variant)
            return true;
        text[i] = symbol.data[i];
    }
    out->size = start;
    return false;
}
