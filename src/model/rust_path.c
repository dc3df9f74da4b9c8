#include "model/rust_path.h"

#include "base/limits.h"
#include "base/number.h"

#define AS " as "

bool symbol_is_rust(Str symbol) {
    enum { HASH_BYTES = 20 }; /* "17h", sixteen digits and "E" */
    Str hash = str_drop(symbol, symbol.size - LESSER(symbol.size, HASH_BYTES));
    return str_starts_with(symbol, STR("_R")) ||
           (str_starts_with(symbol, STR("_ZN")) && str_starts_with(hash, STR("17h")));
}

static int depth_change(Str text, size_t at) {
    bool is_arrow = at > 0 && text.data[at - 1] == '-';
    return text.data[at] == '<' ? 1 : text.data[at] == '>' && !is_arrow ? -1 : 0;
}

/* Where the word is outside angle brackets, or STR_NOT_FOUND. */
static size_t find_outside(Str text, Str word) {
    int depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (depth == 0 && str_starts_with(str_drop(text, at), word) &&
            (word.data[0] != '>' || depth_change(text, at) < 0))
            return at;
        depth += depth_change(text, at);
    }
    return STR_NOT_FOUND;
}

static void add_without_arguments(Buffer *out, Str path) {
    while (path.size > 0) {
        if (str_strip_prefix(&path, STR("::<")) || str_strip_prefix(&path, STR("<"))) {
            path = str_drop(str_drop(path, find_outside(path, STR(">"))), 1);
        } else if (str_strip_prefix(&path, STR("{{closure}}"))) {
            buffer_add_text(out, "{closure}");
        } else if (str_strip_prefix(&path, STR("{closure#"))) {
            buffer_add_text(out, "{closure");
            path = str_drop(path, str_find_byte(path, '}'));
        } else {
            buffer_add_byte(out, path.data[0]);
            path = str_drop(path, 1);
        }
    }
}

/* A method is "<TYPE>::f" or "<TYPE as TRAIT>::f". The older mangling has "TYPE::f" for the first,
 * and outside the type's module "MODULE::<impl TYPE>::f" and "MODULE::<impl TRAIT for TYPE>::f". */
void rust_path_add(Buffer *out, Str demangled) {
    Str rest = str_take(demangled, LIMIT_MANGLED_BYTES);
    size_t impl = find_outside(rest, STR("<impl "));
    if (impl != STR_NOT_FOUND)
        rest = str_drop(rest, impl);
    if (str_strip_prefix(&rest, STR("<impl ")) || str_strip_prefix(&rest, STR("<"))) {
        Str inside = str_take(rest, find_outside(rest, STR(">")));
        rest = str_drop(rest, inside.size + 1);
        Str word = impl == STR_NOT_FOUND ? STR(AS) : STR(" for ");
        Str before = str_take(inside, find_outside(inside, word));
        Str after = str_drop(inside, before.size + word.size);
        bool trait_first = impl != STR_NOT_FOUND && after.size > 0;
        add_without_arguments(out, trait_first ? after : before);
        buffer_add_text(out, after.size > 0 ? AS : "");
        add_without_arguments(out, trait_first ? before : after);
    }
    add_without_arguments(out, rest);
}

Str rust_path_in_trait(Str path) {
    path = str_drop(path, str_find(path, STR(AS)));
    bool is_own = str_strip_prefix(&path, STR(AS)) && !str_starts_with(path, STR("core::")) &&
                  !str_starts_with(path, STR("alloc::")) && !str_starts_with(path, STR("std::"));
    return is_own ? path : STR("");
}

bool rust_path_is_for_any_type(Str path) {
    Str type = str_take(path, str_find(path, STR(AS)));
    bool has_capital = false;
    for (size_t i = 0; i < type.size; i++)
        has_capital |= type.data[i] >= 'A' && type.data[i] <= 'Z';
    return has_capital && !str_contains(type, STR("::"));
}
