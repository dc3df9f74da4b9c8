#include "cli/options/quantity.h"

bool parse_duration(Str text, double bare_ns, uint64_t *duration_ns) {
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
        return false;
    amount = amount * units[unit].nanoseconds + 0.5;
    if (amount < 1 || amount >= 0x1p63)
        return false;
    *duration_ns = (uint64_t)amount;
    return true;
}
