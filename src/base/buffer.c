#include "base/buffer.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"

/* So that the padding which readers add after a whole file does not move it. */
enum { SPARE_BYTES = 96 };

void buffer_grow(Buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 2 - buffer->size)
        out_of_memory();
    buffer->capacity = GREATER(buffer->capacity * 2, buffer->size + extra + SPARE_BYTES);
    buffer->data = reallocate(buffer->data, buffer->capacity, 1);
}

void buffer_add_repeated(Buffer *buffer, char byte, size_t count) {
    memset(buffer_reserve(buffer, count), byte, count);
    buffer->size += count;
}

void buffer_add_u64(Buffer *buffer, uint64_t value) {
    char *start = buffer_reserve(buffer, U64_DIGITS);
    buffer->size += (size_t)(put_u64(start, value) - start);
}

void buffer_add_grouped(Buffer *buffer, uint64_t value) {
    if (value < 1000) {
        buffer_add_u64(buffer, value);
        return;
    }
    buffer_add_grouped(buffer, value / 1000);
    buffer_add_u64(buffer, 1000 + value % 1000);
    buffer->data[buffer->size - 4] = ','; /* in place of the 1, which kept the leading zeros */
}

void buffer_add_counted(Buffer *buffer, uint64_t count, const char *one, const char *many) {
    buffer_add_grouped(buffer, count);
    buffer_add_text(buffer, count == 1 ? one : many);
}

void buffer_add_real(Buffer *buffer, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_add_text(buffer, text);
}

void buffer_add_rounded_percent(Buffer *buffer, double percent, int decimals) {
    uint64_t scale = 1;
    for (int i = 0; i < decimals; i++)
        scale *= 10;
    double step = 1 / (double)scale;
    if (percent > 0.0 && percent < 100.0)
        percent = fmin(fmax(percent, step), 100.0 - step);
    if (decimals < 1 || decimals > 4 || signbit(percent) || !(percent <= 100.0)) {
        buffer_format(buffer, "%.*f", decimals, percent);
        return;
    }
    /* A long double holds the product exactly, so this rounds as printf does. */
    uint64_t steps = (uint64_t)llrintl(percent * (long double)scale);
    buffer_add_u64(buffer, steps / scale);
    size_t point = buffer->size;
    buffer_add_u64(buffer, scale + steps % scale);
    buffer->data[point] = '.'; /* in place of the 1, which kept the leading zeros */
}

void buffer_add_percent(Buffer *buffer, double percent, int decimals) {
    double mark = ceil(percent / 5) * 5;
    if (decimals == 1 && percent < mark)
        percent = fmin(percent, mark - 0.1);
    buffer_add_rounded_percent(buffer, percent, decimals);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) {
    enum { USUAL = 128 };
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(buffer_reserve(buffer, USUAL), USUAL + 1, format, arguments);
    if (size > USUAL)
        vsnprintf(buffer_reserve(buffer, (size_t)size), (size_t)size + 1, format, again);
    va_end(again);
    buffer->size += size > 0 ? (size_t)size : 0;
}

char *buffer_text(Buffer *buffer) {
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
