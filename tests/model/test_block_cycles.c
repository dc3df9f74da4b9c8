#include <criterion/criterion.h>

#include "model/block_cycles.h"

static void add_run(BlockCycles *set, uint32_t start, uint32_t cycles) {
    block_cycles_add(set, &(TimedBlock){.start = start, .end = 40}, cycles);
}

Test(block_cycles, the_longest_block_gives_the_first_runs) {
    BlockCycles set = {0};
    add_run(&set, BLOCK_START_UNKNOWN, 1);
    add_run(&set, 20, 2);
    for (uint32_t i = 0; i < 10; i++)
        add_run(&set, 10, 100 + i);
    add_run(&set, 20, 4);

    const TimedBlock *block = &set.blocks.items[0];
    cr_assert(block->start == 10 && block->runs == 13 && block->cycles == 7 + 1045);
    cr_assert(block->first_count == 8 && block->first[0] == 100 && block->first[7] == 107);
    block_cycles_free(&set);
}

Test(block_cycles, merging_does_not_depend_on_order) {
    for (size_t into = 0; into < 2; into++) {
        BlockCycles sets[2] = {0};
        add_run(&sets[0], 10, 9);
        add_run(&sets[1], 10, 5);
        block_cycles_merge(&sets[into], &sets[1 - into]);

        const TimedBlock *block = &sets[into].blocks.items[0];
        cr_assert(block->runs == 2 && block->cycles == 14 && block->first[0] == 5);
        block_cycles_free(&sets[into]);
    }
}
