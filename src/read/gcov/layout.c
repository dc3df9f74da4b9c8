#include "read/gcov/layout.h"

/* The version is four characters: "A85*" is 8.5, "B22*" is 12.2 and "408*" is 4.8. */
static void decode_version(Layout *layout) {
    char first = (char)(layout->version >> 24), second = (char)(layout->version >> 16),
         third = (char)(layout->version >> 8);
    if (!is_digit(second) || !is_digit(third))
        return;
    if (first >= 'A' && first <= 'Z')
        layout->major = (unsigned)(10 * (first - 'A') + second - '0');
    else if (is_digit(first))
        layout->major = (unsigned)(first - '0');
    layout->minor = (unsigned)(third - '0');
}

bool layout_read(Str head, uint32_t magic, Layout *layout) {
    *layout = (Layout){0};
    Cursor cursor = cursor_over(head, layout);
    uint32_t first = cursor_word(&cursor);
    layout->swapped = cursor.swapped = first != magic;
    layout->version = cursor_word(&cursor);
    layout->stamp = cursor_word(&cursor);
    decode_version(layout);
    layout->unit = layout->major >= 12 ? 1 : WORD_BYTES;
    layout->header_bytes = (layout->major >= 12 ? 4 : 3) * WORD_BYTES; /* 12 adds a checksum */
    return head.size >= layout->header_bytes &&
           (first == magic || __builtin_bswap32(first) == magic);
}
