#include <criterion/criterion.h>

#include "analyze/per_test/per_test.h"
#include "analyze/per_test/set_cover.h"

/* Line N is hit if bit N - 1 is set. */
static LineCounts lines_of(unsigned hit, uint32_t count) {
    LineCounts lines = {0};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(&lines, (LineCount){.count = hit >> i & 1, .line = i + 1});
    return lines;
}

Test(per_test, lines_share_their_sets_of_tests) {
    static const unsigned hits[] = {0x0B, 0x0F, 0x09};
    FileCoverage file = {.records.lines = lines_of(0x0F, 5)};
    for (size_t i = 0; i < COUNT_OF(hits); i++)
        VECTOR_PUSH(&file.tests, (TestRecords){.records.lines = lines_of(hits[i], 5)});
    LineTests reach = {0};
    line_tests_build(&reach, &file);
    line_tests_build(&reach, &file);
    static const uint32_t sets[] = {1, 2, 3, 1, 0}, members[] = {0, 1, 2, 0, 1, 1};
    cr_assert_eq(reach.sets.count, 4);
    cr_assert_eq(reach.members.count, COUNT_OF(members));
    cr_expect_arr_eq(reach.set_of_line.items, sets, sizeof sets);
    cr_expect_arr_eq(reach.members.items, members, sizeof members);
    line_tests_free(&reach);
    file_coverage_free(&file);
}

Test(per_test, a_first_choice_that_later_ones_cover_is_dropped) {
    uint32_t wide[] = {1, 2, 3, 4}, left[] = {0, 1, 2}, right[] = {3, 4, 5};
    PointSet sets[] = {{wide, 4, 4}, {left, 3, 3}, {right, 3, 3}};
    SetIndices chosen = set_cover(sets, COUNT_OF(sets), 6);
    cr_assert_eq(chosen.count, 2);
    cr_expect(chosen.items[0] == 1 && chosen.items[1] == 2);
    VECTOR_FREE(&chosen);
}
