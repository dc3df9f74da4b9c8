#include "base/arena.h"
#include "support.h"

static bool holds_only(Str block, char byte) {
    for (size_t i = 0; i < block.size; i++)
        if (block.data[i] != byte)
            return false;
    return true;
}

Test(arena, blocks_are_zeroed_aligned_and_apart_even_after_a_reset) {
    Arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3; round++) {
        Str blocks[100];
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            size_t size = random_below(&seed, i % 20 == 7 ? 300000 : 3000);
            arena_copy(&arena, STR("odd"));
            char *block = ARENA_NEW(&arena, char, size);
            blocks[i] = (Str){block, size};
            cr_assert((uintptr_t)block % _Alignof(uint64_t) == 0 && holds_only(blocks[i], 0));
            memset(block, (int)i + 1, size);
        }
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            cr_assert(holds_only(blocks[i], (char)(i + 1)));
        arena_reset(&arena);
    }
    arena_free(&arena);
}

Test(arena, text_is_followed_by_a_nul) {
    Arena arena = {0};
    Str copy = arena_copy(&arena, str_take(STR("123456789"), 8));
    Str formatted = arena_format(&arena, "%5000d", 7);
    EXPECT_TEXT(str_from(copy.data), "12345678");
    cr_expect(formatted.size == 5000 && strlen(formatted.data) == 5000);
    arena_free(&arena);
}
