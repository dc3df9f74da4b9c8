#include <criterion/criterion.h>

#include "read/branch_stack.h"

Test(branch_stack, only_a_list_of_branches_ends_in_one) {
    cr_assert(branch_stack_ends_line(STR("f+0x9(/a)/f+0x4(/a)/P/-/-/28/ ")));
    cr_assert(branch_stack_ends_line(STR("0x40/0x10/M/X/A/0")));
    cr_assert(branch_stack_ends_line(STR("f+0x9/g+0x0/PN/-/-/3/COND/- ")));
    cr_assert_not(branch_stack_ends_line(STR("\t13ac f+0x4c (/P/-/-/28/app)")));
    cr_assert_not(branch_stack_ends_line(STR("app 1 1.0: 5 cpu-clock: ")));
    cr_assert_not(branch_stack_ends_line(STR("")));
}

Test(branch_stack, the_samples_own_frame_is_cut_off) {
    Str text = STR(" 40 run<void (int)>+0x4 (/a (deleted))f+0x9(/a)/f+0x4(/a)/P/-/-/2/ "), branches;
    cr_assert(branch_stack_cut(&text, &branches));
    cr_assert(str_equal(text, STR(" 40 run<void (int)>+0x4 (/a (deleted))")));
    cr_assert(str_equal(branches, STR("f+0x9(/a)/f+0x4(/a)/P/-/-/2/ ")));
}

Test(branch_stack, blocks_run_from_a_target_to_the_next_branch) {
    NamePool *names = name_pool_new();
    BlockCycles set = {0};
    cr_assert(branch_stack_read(STR("n::operator/+0x30(/a b)/[unknown]([unknown])/P/-/-/7/ "
                                    "g<1, 2>+0x8(/a b)/n::operator/+0x10(/a b)/P/-/-/5/ "
                                    "[unknown]([unknown])/g<1, 2>+0x9(/a b)/P/-/-/4/"),
                                names, &set));
    cr_assert(branch_stack_read(STR("f+0x1/f+0x0/P/-/-/0/ f+0x1/f+0x0/P/-/-/9/"), names, &set));
    cr_assert_not(branch_stack_read(STR("f/g/P/-/-/9/"), names, &set));
    block_cycles_finish(&set);

    cr_assert_eq(set.blocks.count, 2);
    const TimedBlock *blocks = set.blocks.items;
    cr_assert_str_eq(blocks[0].symbol->text, "g<1, 2>");
    cr_assert(blocks[0].start == BLOCK_START_UNKNOWN && blocks[0].cycles == 5);
    cr_assert_str_eq(blocks[1].symbol->text, "n::operator/");
    cr_assert_str_eq(blocks[1].module->text, "/a b");
    cr_assert(blocks[1].start == 0x10 && blocks[1].end == 0x30 && blocks[1].cycles == 7);
    block_cycles_free(&set);
    name_pool_free(names);
}
