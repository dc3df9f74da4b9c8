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

static uint32_t mix(uint32_t sum, uint32_t word) {
    sum = (sum ^ word) * 0x9e3779b1U;
    return sum ^ sum >> 15;
}

/* Four words side by side, and simple enough for search.js to repeat. A collision only adds a
 * result. */
static uint32_t checksum(Str text) {
    uint32_t lanes[4] = {0}, words[4];
    for (Str rest = text; rest.size > 0; rest = str_drop(rest, sizeof words)) {
        if (rest.size >= sizeof words)
            memcpy(words, rest.data, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), rest.data, rest.size);
        for (size_t i = 0; i < COUNT_OF(lanes); i++)
            lanes[i] = mix(lanes[i], le32toh(words[i]));
    }
    return mix(mix(mix(mix((uint32_t)text.size, lanes[0]), lanes[1]), lanes[2]), lanes[3]);
}

void search_index_add_instance(Buffer *index, Str name) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    char digits[5];
    uint32_t sum = checksum(name);
    for (size_t i = 0; i < sizeof digits; i++)
        digits[i] = letters[sum >> (2 + 6 * i) & 63];
    buffer_add(index, (Str){digits, sizeof digits});
}

void search_index_add_symbol(Buffer *index, Str symbol) {
    if (!symbol_is_mangled(symbol))
        return;
    symbol = symbol_strip_clone(symbol, NULL);
    search_index_add_instance(index, str_drop(symbol, str_starts_with(symbol, STR("__"))));
}
