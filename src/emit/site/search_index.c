#include "emit/site/search_index.h"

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

void search_index_add_function(Buffer *index, uint32_t line, Str name) {
    buffer_add(index, STR("\n\t"));
    buffer_add_u64(index, line);
    add_field(index, name);
    buffer_add_byte(index, '\t');
}

void search_index_add_other(Buffer *index, Str url, Str name, Str page) {
    search_index_add_file(index, url, name);
    add_field(index, page);
    buffer_add_byte(index, '\t');
}

/* Four bytes at a time, and simple enough for search.js to repeat. A collision only adds a result.
 */
static uint32_t checksum(Str text) {
    uint32_t sum = (uint32_t)text.size;
    for (size_t at = 0; at < text.size; at += 4) {
        unsigned char bytes[4] = {0};
        if (text.size - at >= sizeof bytes)
            memcpy(bytes, text.data + at, sizeof bytes);
        else
            memcpy(bytes, text.data + at, text.size - at);
        sum ^= bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
               (uint32_t)bytes[3] << 24;
        sum *= 0x9e3779b1U;
        sum ^= sum >> 15;
    }
    return sum;
}

void search_index_add_instance(Buffer *index, Str name) {
    uint32_t sum = checksum(name);
    for (int shift = 28; shift >= 0; shift -= 4)
        buffer_add_byte(index, "0123456789abcdef"[sum >> shift & 15]);
}

void search_index_add_symbol(Buffer *index, Str symbol) {
    if (!symbol_is_mangled(symbol))
        return;
    symbol = symbol_strip_clone(symbol, NULL);
    search_index_add_instance(index, str_drop(symbol, str_starts_with(symbol, STR("__"))));
}
