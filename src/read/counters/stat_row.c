#include "read/counters/stat_row.h"

#include "model/counters.h"

enum { NANOSECOND_DIGITS = 9, MAX_NUMBER_BYTES = 64 };
#define NANOSECONDS UINT64_C(1000000000)

void stat_row_clear(StatRow *row) {
    row->event.size = row->unit.size = row->scope.size = 0;
}

void stat_row_free(StatRow *row) {
    buffer_free(&row->event);
    buffer_free(&row->unit);
    buffer_free(&row->scope);
}

bool stat_row_set_time(StatRow *row, Str text) {
    Str whole = text, fraction = STR("0");
    if (!str_cut(text, '.', &whole, &fraction))
        str_cut(text, ',', &whole, &fraction);
    uint64_t seconds = 0, rest = 0;
    if (!str_to_u64(whole, &seconds) || seconds >= UINT64_MAX / NANOSECONDS ||
        fraction.size > NANOSECOND_DIGITS || !str_to_u64(fraction, &rest))
        return false;
    for (size_t digits = fraction.size; digits < NANOSECOND_DIGITS; digits++)
        rest *= 10;
    row->time_ns = seconds * NANOSECONDS + rest;
    return true;
}

/* In some locales perf writes a decimal comma, with 2 or 6 digits after it. A comma before 3 digits
 * is not perf's, and could as well set off thousands. */
static bool read_number(Str text, double *value) {
    size_t comma = str_find_byte(text, ',');
    if (comma == STR_NOT_FOUND)
        return str_to_double(text, value);
    char copy[MAX_NUMBER_BYTES];
    if (text.size > sizeof copy || text.size - comma == 4)
        return false;
    memcpy(copy, text.data, text.size);
    copy[comma] = '.';
    return str_to_double((Str){copy, text.size}, value);
}

bool stat_row_set_value(StatRow *row, Str text) {
    row->value = 0;
    row->unsupported = str_equal_ignoring_case(text, STR("<not supported>"));
    row->missing = row->unsupported || str_equal_ignoring_case(text, STR("<not counted>"));
    return row->missing || (text.size > 0 && is_digit(text.data[0]) &&
                            read_number(text, &row->value) && row->value <= COUNTER_VALUE_LIMIT);
}

void stat_row_add_scope(StatRow *row, const char *prefix, Str text) {
    if (text.size == 0)
        return;
    if (row->scope.size > 0)
        buffer_add_byte(&row->scope, ' ');
    buffer_add_text(&row->scope, prefix);
    buffer_add(&row->scope, text);
}
