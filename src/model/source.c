#include "model/source.h"

#include "base/byte_block.h"

enum { STRETCH = 64 };

static inline uint64_t line_end_bits(const char *stretch) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < STRETCH; at += BYTE_BLOCK_SIZE)
        bits |= (uint64_t)byte_block_bits(byte_block_at(stretch + at) == '\n') << at;
    return bits;
}

void source_index(SourceText *source) {
    memset(buffer_reserve(&source->bytes, SOURCE_SLACK), 0, SOURCE_SLACK);
    Str all = buffer_str(&source->bytes), rest = all;
    str_strip_prefix(&rest, STR("\xef\xbb\xbf"));
    uint32_t at = (uint32_t)(all.size - rest.size);
    source->starts.count = 0;
    VECTOR_PUSH(&source->starts, at);
    /* Lines are too short for a call of memchr each. */
    for (; all.size - at >= STRETCH; at += STRETCH)
        for (uint64_t ends = line_end_bits(all.data + at); ends != 0; ends &= ends - 1)
            VECTOR_PUSH(&source->starts, at + (uint32_t)__builtin_ctzll(ends) + 1);
    for (; at < all.size; at++)
        if (all.data[at] == '\n')
            VECTOR_PUSH(&source->starts, at + 1);
    if (VECTOR_LAST(&source->starts) < all.size)
        VECTOR_PUSH(&source->starts, (uint32_t)all.size);
}

void source_free(SourceText *source) {
    buffer_free(&source->bytes);
    VECTOR_FREE(&source->starts);
}

/* CARGO_HOME may lie anywhere. Below `folder`, Cargo ends each name in a hash of its origin. */
static bool is_in_cargo_home(Str path, Str folder) {
    enum { HASH_DIGITS = 16 };
    Str below = str_drop(str_drop(path, str_find(path, folder)), folder.size), name, hash;
    uint64_t number;
    return str_cut(below, '/', &name, &below) && str_cut_last(name, '-', &name, &hash) &&
           hash.size == HASH_DIGITS && str_to_hex(hash, &number);
}

bool is_system_header(Str path) {
    static const char *const toolchain_folders[] = {
        "/include/c++/", "/lib/gcc/",     "/lib/gcc-cross/",   "/lib64/gcc/",      "/lib/clang/",
        "/sysroot/",     "/lib/rustlib/", "/.cargo/registry/", "/cargo/registry/", "/.cargo/git/"};
    if (str_starts_with(path, STR("/usr/include/")) ||
        str_starts_with(path, STR("/usr/local/include/")) || str_starts_with(path, STR("/rustc/")))
        return true;
    for (size_t i = 0; i < COUNT_OF(toolchain_folders); i++)
        if (str_contains(path, str_from(toolchain_folders[i])))
            return true;
    return is_in_cargo_home(path, STR("/registry/src/")) ||
           is_in_cargo_home(path, STR("/git/checkouts/"));
}
