#include "model/short_name.h"

#include "model/symbol.h"
#include "model/symbol_parts.h"

/* The brackets of a Rust path such as <T as Trait>::name follow no name, and stay. */
static bool opens_arguments(Str before, Str rest) {
    if (str_starts_with(rest, STR("[abi:")))
        return true;
    return rest.data[0] == '<' && before.size > 0 && !str_ends_with(before, STR("operator")) &&
           !str_ends_with(before, STR("<")) && !str_ends_with(before, STR(":"));
}

/* Stored ids depend on this to the byte, so it has its own idea of what a bracket means. */
void function_short_name(Buffer *out, const FunctionCount *function) {
    size_t start = out->size, kept = start, depth = 0;
    if (!function || !symbol_demangle(out, name_str(function->symbol), SYMBOL_BRIEF, NULL))
        return;
    for (size_t from = start, i; from < out->size; from = i + 1) {
        i = symbol_find_bracket(buffer_str(out), from);
        if (depth == 0) {
            memmove(out->data + kept, out->data + from, i - from);
            kept += i - from;
        }
        if (i == out->size)
            break;
        char c = out->data[i];
        if (depth > 0)
            depth = depth + (c == '<' || c == '[') - (c == '>' || c == ']');
        else if (opens_arguments((Str){out->data + start, kept - start},
                                 str_drop(buffer_str(out), i)))
            depth = 1;
        else
            out->data[kept++] = c;
    }
    out->size = kept;
}

uint64_t function_stable_hash(Buffer *scratch, const FunctionCount *function) {
    scratch->size = 0;
    function_short_name(scratch, function);
    Str name = buffer_str(scratch);
    if (str_find_byte(name, '#') == STR_NOT_FOUND && str_find_byte(name, '$') == STR_NOT_FOUND &&
        !str_contains(name, STR("anonymous_")))
        return str_hash(name);
    size_t size = 0;
    for (size_t i = 0; i < scratch->size; i++) {
        Str kept = {scratch->data, size};
        if (!is_digit(scratch->data[i]) ||
            !(str_ends_with(kept, STR("#")) || str_ends_with(kept, STR("$_")) ||
              str_ends_with(kept, STR("anonymous_"))))
            scratch->data[size++] = scratch->data[i];
    }
    return str_hash((Str){scratch->data, size});
}
