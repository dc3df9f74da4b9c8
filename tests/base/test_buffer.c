#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "support.h"

Test(buffer, counts_are_written_as_printf_writes_them) {
    Buffer out = {0};
    char expected[32];
    for (uint64_t power = 1, digits = 0; digits < 20; power *= 10, digits++) {
        const uint64_t values[] = {power - 1, power, UINT64_MAX - digits, UINT64_MAX / power};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            snprintf(expected, sizeof expected, "%" PRIu64, values[i]);
            buffer_add_u64(&out, values[i]);
            EXPECT_WRITTEN(&out, expected);
        }
    }
}

Test(buffer, thousands_are_grouped) {
    static const uint64_t values[] = {0, 999, 1000, 100000, UINT64_MAX};
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        buffer_add_grouped(&out, values[i]);
        buffer_add_byte(&out, ' ');
    }
    EXPECT_WRITTEN(&out, "0 999 1,000 100,000 18,446,744,073,709,551,615 ");
}

Test(buffer, reals_are_short_and_read_back) {
    Buffer out = {0};
    buffer_add_real(&out, 0.1);
    EXPECT_WRITTEN(&out, "0.1");
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        double value = random_below(&seed, 1U << 30) / (1.0 + random_below(&seed, 1U << 30)), read;
        value = ldexp(value, (int)random_below(&seed, 400) - 200);
        buffer_add_real(&out, value);
        cr_assert(str_to_double(buffer_str(&out), &read) && read == value, "%a", value);
        buffer_free(&out);
    }
}

Test(buffer, a_percentage_reads_0_or_100_only_when_it_is) {
    static const struct {
        double percent;
        int decimals;
        const char *text;
    } cases[] = {{0, 1, "0.0"},        {1e-9, 1, "0.1"},  {0.2, 0, "1"},       {99.6, 0, "99"},
                 {99.999, 2, "99.99"}, {100, 1, "100.0"}, {66.666, 1, "66.7"}, {250, 0, "250"}};
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer_add_percent(&out, cases[i].percent, cases[i].decimals);
        EXPECT_WRITTEN(&out, cases[i].text);
    }
}

Test(buffer, a_percentage_is_rounded_as_printf_rounds_it) {
    uint64_t seed = 1;
    Buffer out = {0};
    char expected[32];
    for (int i = 0; i < 20000; i++) {
        int decimals = 1 + i % 4;
        /* Half a step apart, so that every other one is a tie, or as near to one as a double gets.
         */
        double halves = 2 * pow(10, decimals);
        double percent = (2 + random_below(&seed, (uint32_t)(100 * halves) - 4)) / halves;
        snprintf(expected, sizeof expected, "%.*f", decimals, percent);
        buffer_add_rounded_percent(&out, percent, decimals);
        EXPECT_WRITTEN(&out, expected);
    }
}

Test(buffer, formatted_text_of_any_size_is_whole) {
    for (int width = 1; width < 400; width++) {
        Buffer out = {0}, expected = {0};
        buffer_add_byte(&out, ' ');
        buffer_format(&out, "%*s", width, "x");
        buffer_add_repeated(&expected, ' ', (size_t)width);
        buffer_add_byte(&expected, 'x');
        EXPECT_WRITTEN(&out, buffer_text(&expected));
        buffer_free(&expected);
    }
}
