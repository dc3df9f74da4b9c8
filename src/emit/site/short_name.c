#include "emit/site/short_name.h"

/* How many bytes at `at` belong to an operator's symbol, and so are no brackets. */
static size_t operator_size(Str name, size_t at) {
    if (!str_ends_with(str_take(name, at), STR("operator")))
        return name.data[at] == '>' && at > 0 && name.data[at - 1] == '-';
    size_t end = at;
    while (end < name.size &&
           (name.data[end] == '<' || name.data[end] == '>' || name.data[end] == '='))
        end++;
    return end - at;
}

void add_short_name(Buffer *out, Str name) {
    size_t start = out->size, copied = 0;
    unsigned level = 0;
    for (size_t at = 0; at < name.size; at++) {
        char c = name.data[at];
        if (c != '<' && c != '>')
            continue;
        size_t skipped = operator_size(name, at);
        if (skipped > 0) {
            at += skipped - 1;
        } else if (c == '<' && level++ == 0) {
            buffer_add(out, str_drop(str_take(name, at + 1), copied));
            buffer_add(out, STR("\xe2\x80\xa6"));
        } else if (c == '>' && level > 0 && --level == 0) {
            copied = at;
        }
    }
    if (level > 0) { /* as with a comparison among the arguments */
        out->size = start;
        copied = 0;
    }
    buffer_add(out, str_drop(name, copied));
}
