#include <inttypes.h>

#include "merge/record_sum.h"
#include "support.h"

enum { LINES = 400, PARTS = 30 };

static NamePool *names;

static void open_pool(void) {
    names = name_pool_new();
}

static void close_pool(void) {
    name_pool_free(names);
}

TestSuite(record_sum, .init = open_pool, .fini = close_pool);

static const Name *random_name(uint64_t *seed) {
    return name_intern(names, (Str){&"abcde"[random_below(seed, 5)], 1});
}

static void add_random_records(uint64_t *seed, Records *part) {
    static const uint64_t counts[] = {0, 0, 1, 1, 2, 7, 1000, UINT64_MAX / 2};
    uint64_t count = counts[random_below(seed, COUNT_OF(counts))];
    uint32_t line = 1 + random_below(seed, LINES - 1), bits = random_below(seed, 64);
    const Name *name = random_name(seed);
    VECTOR_PUSH(&part->lines, (LineCount){count, line, bits % 4});
    VECTOR_PUSH(&part->functions, (FunctionCount){name, count % 9, line - 1, bits, NULL});
    VECTOR_PUSH(&part->branches, (BranchCount){.taken = count,
                                               .label = bits & 1 ? name : NULL,
                                               .line = line % 40,
                                               .block = bits >> 5,
                                               .id = bits & 1 ? 0 : bits % 4,
                                               .target_line = line % 7,
                                               .flags = bits & 14});
    VECTOR_PUSH(&part->conditions, (ConditionCount){.count = count,
                                                    .expression = bits & 1 ? name : NULL,
                                                    .line = line % 40,
                                                    .terms = 2,
                                                    .term = bits >> 5,
                                                    .sense = bits & 2,
                                                    .unreachable = bits % 16 == 0});
}

/* Most parts are small, so that new keys have to wait behind the ordered ones. */
static Records random_part(uint64_t seed) {
    Records part = {0};
    uint32_t most = random_below(&seed, 8) == 0 ? 600 : 4;
    for (uint32_t left = random_below(&seed, most); left > 0; left--)
        add_random_records(&seed, &part);
    return part;
}

static void add_part(RecordSum *sum, Records part) {
    sum->clashes |= records_order(&part);
    record_sum_add(sum, &part);
    cr_assert(records_empty(&part));
    records_free(&part);
}

static void finish_as_text(RecordSum *sum, Buffer *out) {
    Records records = record_sum_finish(sum);
    VECTOR_EACH (const LineCount, line, &records.lines)
        buffer_format(out, "L %u %" PRIu64 " %u\n", line->line, line->count, line->checksum);
    VECTOR_EACH (const FunctionCount, function, &records.functions)
        buffer_format(out, "F %s %" PRIu64 " %u %u\n", function->symbol->text, function->hits,
                      function->line, function->end_line);
    VECTOR_EACH (const BranchCount, arm, &records.branches)
        buffer_format(out, "B %u %u %u%s %" PRIu64 " %u %u\n", arm->line, arm->block, arm->id,
                      name_str(arm->label).data, arm->taken, arm->target_line, arm->flags);
    VECTOR_EACH (const ConditionCount, term, &records.conditions)
        buffer_format(out, "C %u %u %d %" PRIu64 " %s %d\n", term->line, term->term, term->sense,
                      term->count, name_str(term->expression).data, term->unreachable);
    records_free(&records);
}

Test(record_sum, lines_equal_a_plain_saturating_sum) {
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t expected[LINES] = {0};
        bool present[LINES] = {false};
        RecordSum sum = {0};
        for (uint64_t i = 0; i < PARTS; i++) {
            Records part = random_part(round * PARTS + i);
            VECTOR_EACH (const LineCount, line, &part.lines) {
                present[line->line] = true;
                if (__builtin_add_overflow(expected[line->line], line->count,
                                           &expected[line->line]))
                    expected[line->line] = UINT64_MAX;
            }
            add_part(&sum, part);
        }
        Records records = record_sum_finish(&sum);
        size_t at = 0;
        bool same = true;
        for (uint32_t line = 0; same && line < LINES; at += present[line++])
            same = !present[line] ||
                   (at < records.lines.count && records.lines.items[at].line == line &&
                    records.lines.items[at].count == expected[line]);
        cr_assert(same && at == records.lines.count, "round %d", (int)round);
        records_free(&records);
    }
}

Test(record_sum, merging_is_commutative_and_associative) {
    for (uint64_t round = 0, seed = 1; round < 30; round++) {
        RecordSum in_order = {0}, sums[PARTS] = {0};
        for (uint64_t i = 0; i < PARTS; i++) {
            add_part(&in_order, random_part(round * PARTS + i));
            add_part(&sums[random_below(&seed, PARTS)], random_part(round * PARTS + i));
        }
        for (uint32_t left = PARTS - 1; left > 0; left--)
            record_sum_absorb(&sums[random_below(&seed, left)], &sums[left]);
        Buffer expected = {0}, actual = {0};
        finish_as_text(&in_order, &expected);
        finish_as_text(&sums[0], &actual);
        EXPECT_WRITTEN(&actual, buffer_text(&expected));
        buffer_free(&expected);
    }
}

Test(record_sum, where_parts_disagree_the_widest_function_stays_and_the_clash_is_noted) {
    const Name *f = name_intern(names, STR("f"));
    static const uint32_t starts[] = {0, 7, 5}, ends[] = {0, 12, 9};
    RecordSum sum = {0};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        cr_expect_eq(sum.clashes, 0); /* an unknown line clashes with none */
        Records part = {0};
        VECTOR_PUSH(&part.functions, (FunctionCount){f, 1, starts[i], ends[i], NULL});
        add_part(&sum, part);
    }
    Buffer seen = {0};
    finish_as_text(&sum, &seen);
    EXPECT_WRITTEN(&seen, "F f 3 5 12\n");
    cr_expect_eq(sum.clashes, CLASH_FUNCTION_LINE);
}
