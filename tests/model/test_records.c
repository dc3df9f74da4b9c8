#include "model/coverage.h"
#include "support.h"

Test(records, searches_agree_with_a_scan) {
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        LineCounts lines = {0};
        LineRanges ranges = {0};
        bool present[40];
        for (uint32_t line = 0; line < COUNT_OF(present); line++) {
            present[line] = line > 0 && random_below(&seed, 4) < round % 5;
            if (!present[line])
                continue;
            VECTOR_PUSH(&lines, (LineCount){.line = line});
            if (!present[line - 1])
                VECTOR_PUSH(&ranges, (LineRange){.first = line});
            VECTOR_LAST(&ranges).last = line;
        }
        bool same = true;
        for (uint32_t line = 0, before = 0; line < COUNT_OF(present); before += present[line++])
            same = same && lines_from(&lines, line) == before &&
                   line_find(&lines, line) == (present[line] ? &lines.items[before] : NULL) &&
                   line_ranges_contain(&ranges, line) == present[line];
        cr_assert(same, "round %d", (int)round);
        VECTOR_FREE(&lines);
        VECTOR_FREE(&ranges);
    }
}

Test(records, a_function_without_an_end_runs_to_the_next_one_or_the_last_line) {
    FunctionCount functions[] = {
        {.line = 1, .end_line = 3}, {.line = 10}, {.line = 10, .end_line = 4}, {.line = 20}};
    LineCount last = {.line = 25};
    Records records = {.functions = {functions, 4, 4}, .lines = {&last, 1, 1}};
    static const uint32_t expected[] = {3, 19, 19, 25};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        cr_expect_eq(function_last_line(&records, i), expected[i], "function %zu", i);
}
