#include "emit/site/search_index.h"

#include <endian.h>

#include "base/escape.h"
#include "model/symbol.h"
#include "model/symbol_match.h"

enum { MAX_NAME_BYTES = 1000 };

static void add_field(Buffer *index, Str text) {
    buffer_add_byte(index, '\t');
    escape_terminal(index, str_take(text, MAX_NAME_BYTES));
}

void search_index_add_file(Buffer *index, Str url, Str name) {
    buffer_add_byte(index, '\n');
    buffer_add(index, url);
    add_field(index, name);
}

void search_index_add_function(Buffer *index, uint32_t line, Str name, Str previous) {
    name = str_take(name, MAX_NAME_BYTES);
    size_t scopes = 0, shared = 0;
    for (size_t at = 0;
         at < previous.size && at + 1 < name.size && name.data[at] == previous.data[at]; at++)
        if (at > shared && name.data[at] == ':' && name.data[at - 1] == ':') {
            scopes++;
            shared = at + 1;
        }
    buffer_add(index, STR("\n\t"));
    buffer_add_u64(index, line);
    if (scopes > 0) {
        buffer_add_byte(index, ' ');
        buffer_add_u64(index, scopes);
    }
    add_field(index, str_drop(name, shared));
    buffer_add_byte(index, '\t');
}

void search_index_add_other(Buffer *index, Str url, Str name, Str page) {
    search_index_add_file(index, url, name);
    add_field(index, page);
    buffer_add_byte(index, '\t');
}

static uint64_t mix(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
    return sum ^ sum >> 32;
}

/* Two words side by side, and simple enough for search.js to repeat. A collision only adds a
 * result. */
static uint64_t checksum(Str text) {
    uint64_t even = text.size, odd = 0, words[2];
    for (Str rest = text; rest.size > 0; rest = str_drop(rest, sizeof words)) {
        if (rest.size >= sizeof words)
            memcpy(words, rest.data, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), rest.data, rest.size);
        even = mix(even, le64toh(words[0]));
        odd = mix(odd, le64toh(words[1]));
    }
    return mix(mix(even, 0), odd);
}

void search_index_add_instance(Buffer *index, Str name) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    enum { DIGITS = 5 };
    uint64_t sum = checksum(name);
    char *digits = buffer_reserve(index, DIGITS);
    for (size_t i = 0; i < DIGITS; i++)
        digits[i] = letters[sum >> 6 * i & 63];
    index->size += DIGITS;
}

void search_index_add_symbol(Buffer *index, Str symbol) {
    if (!symbol_is_mangled(symbol))
        return;
    symbol = symbol_strip_clone(symbol);
    search_index_add_instance(index, str_drop(symbol, str_starts_with(symbol, STR("__"))));
}
