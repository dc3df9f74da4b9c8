#include "read/test_data/test_name.h"

#include "base/number.h"
#include "base/path.h"

enum { MAX_NAME_BYTES = 80, CARGO_HASH_DIGITS = 16 };

bool strip_cargo_hash(Str *program) {
    Str stem, hash;
    uint64_t number;
    bool has = str_cut_last(*program, '-', &stem, &hash) && hash.size == CARGO_HASH_DIGITS &&
               str_to_hex(hash, &number);
    *program = has ? stem : *program;
    return has;
}

static Str short_word(Str word, bool is_program) {
    word = is_program || path_is_absolute(word) ? path_base_name(word) : word;
    if (is_program)
        strip_cargo_hash(&word);
    return word;
}

Str test_name_from_command(Str command, Arena *arena) {
    Buffer name = {0};
    for (Str word, rest = command; str_next_field(&rest, '\0', &word);) {
        bool first = word.data == command.data;
        buffer_add_text(&name, first ? "" : " ");
        buffer_add(&name, short_word(word, first));
    }
    size_t size = LESSER(name.size, (size_t)MAX_NAME_BYTES);
    while (size < name.size && size > 0 && (name.data[size] & 0xc0) == 0x80) /* in a character */
        size--;
    for (size_t i = 0; i < size; i++)
        name.data[i] = (char)((unsigned char)name.data[i] < ' ' ? ' ' : name.data[i]);
    Str result = arena_format(arena, "%.*s%s", (int)size, buffer_text(&name),
                              size < name.size || size == 0 ? "..." : "");
    buffer_free(&name);
    return result;
}
