#include "base/byte_set.h"
#include "support.h"

Test(byte_set, rows_and_ranges_mark_just_the_members) {
    static const char *const lists[] = {"\n", "$0123456789_abc\x80", "\x80", "\x01 }~\x7f", ""};
    char text[5 * WINDOW_SIZE];
    uint64_t seed = 1;
    for (size_t round = 0; round < 200; round++) {
        const char *members = lists[round % COUNT_OF(lists)];
        ByteSet set = byte_set_of(members);
        set.by_rows &= round % 2;
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = (char)random_below(&seed, 256);
        size_t size = random_below(&seed, sizeof text + 1);
        uint64_t bits[5];
        byte_set_mark(&set, (Str){text, size}, bits);
        for (size_t i = 0; i < window_count(size) * WINDOW_SIZE; i++) {
            int byte = LESSER((unsigned char)text[i], 0x80);
            cr_assert_eq(bits[i / WINDOW_SIZE] >> i % WINDOW_SIZE & 1,
                         i < size && byte != 0 && strchr(members, byte), "round %zu", round);
        }
    }
}

Test(byte_set, a_range_goes_on_through_windows) {
    uint64_t flipped[3] = {0}, open = 0;
    const size_t ends[] = {1, 3, 5, 5, 62, 129};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        bitmap_flip(flipped, ends[i]);
    cr_assert_eq(bits_within(flipped[0], &open), 0x800000000000000c);
    cr_assert_eq(bits_within(flipped[1], &open), UINT64_MAX);
    cr_assert_eq(bits_within(flipped[2], &open), 3);
}
