#include "model/source.h"

#include "base/byte_set.h"

/* Most windows have no more line ends than this, so they take no branch. */
enum { USUAL_ENDS = 4, STRETCH = 64 * WINDOW_SIZE };

static inline uint32_t *put_starts(uint32_t *next, uint32_t window, uint64_t ends) {
    do {
#pragma GCC unroll 4
        for (int i = 0; i < USUAL_ENDS; i++) {
            *next = window + (uint32_t)__builtin_ctzll(ends | 1ULL << 63) + 1;
            next += ends != 0;
            ends &= ends - 1;
        }
    } while (ends != 0);
    return next;
}

void source_index(SourceText *source) {
    memset(buffer_reserve(&source->bytes, SOURCE_SLACK), 0, SOURCE_SLACK);
    Str all = buffer_str(&source->bytes), rest = all;
    str_strip_prefix(&rest, STR("\xef\xbb\xbf"));
    source->starts.count = 0;
    VECTOR_PUSH(&source->starts, (uint32_t)(all.size - rest.size));
    ByteSet line_ends = byte_set_of("\n");
    for (size_t at = 0; at < all.size; at += STRETCH) {
        Str stretch = str_take(str_drop(all, at), STRETCH);
        uint64_t ends[STRETCH / WINDOW_SIZE];
        byte_set_mark(&line_ends, stretch, ends);
        VECTOR_RESERVE(&source->starts, source->starts.count + stretch.size + 1);
        uint32_t *next = source->starts.items + source->starts.count;
        for (size_t i = 0; i < window_count(stretch.size); i++)
            next = put_starts(next, (uint32_t)(at + i * WINDOW_SIZE), ends[i]);
        source->starts.count = (size_t)(next - source->starts.items);
    }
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
