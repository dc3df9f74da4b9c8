#include "emit/site/search_index.h"

#include <zlib.h>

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

/* CRC-32, since a script computes it in four lines. A collision only adds a search result. */
void search_index_add_instance(Buffer *index, Str name) {
    uLong sum = crc32_z(0, (const Bytef *)name.data, name.size);
    for (int shift = 28; shift >= 0; shift -= 4)
        buffer_add_byte(index, "0123456789abcdef"[sum >> shift & 15]);
}

void search_index_add_symbol(Buffer *index, Str symbol) {
    if (!symbol_is_mangled(symbol))
        return;
    symbol = symbol_strip_clone(symbol, NULL);
    search_index_add_instance(index, str_drop(symbol, str_starts_with(symbol, STR("__"))));
}
