#include "cli/options/quantity.h"

#include "base/vector.h"

uint64_t parse_duration(Str text, double bare_ns) {
    const struct {
        const char *suffix;
        double nanoseconds;
    } units[] = {{"ns", 1},   {"us", 1e3},   {"µs", 1e3},   {"ms", 1e6},  {"s", 1e9},
                 {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"", bare_ns}};
    size_t unit = 0;
    while (!str_strip_suffix(&text, str_from(units[unit].suffix)))
        unit++;
    double amount = 0;
    if (!str_to_double(str_trim(text), &amount))
        return 0;
    amount = amount * units[unit].nanoseconds + 0.5;
    return amount >= 1 && amount < 0x1p63 ? (uint64_t)amount : 0;
}

uint64_t parse_size(Str text) {
    static const char *const units[] = {"",  "B",  "",    "K", "KB", "KiB",
                                        "M", "MB", "MiB", "G", "GB", "GiB"};
    enum { SPELLINGS = 3 };
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    uint64_t number = 0;
    if (!str_to_u64(str_take(text, digits), &number))
        return 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t shift = 10 * (i / SPELLINGS);
        if (str_equal_ignoring_case(str_trim(str_drop(text, digits)), str_from(units[i])))
            return number <= UINT64_MAX >> shift ? number << shift : 0;
    }
    return 0;
}
