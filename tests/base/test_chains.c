#include "base/chains.h"
#include "support.h"

Test(chains, keeps_the_items_of_each_key_latest_first) {
    Chains chains = {0};
    cr_assert_null(chains_take(&chains, 0));
    for (uint32_t i = 1; i <= 9; i++)
        chains_add(&chains, i % 3, &chains, i);
    uint32_t digits = 0;
    CHAIN_EACH (entry, &chains, 0)
        digits = digits * 10 + entry->unit;
    CHAIN_SOME (entry, &chains, 1, 2)
        digits = digits * 10 + entry->unit;
    for (const Chained *entry; (entry = chains_take(&chains, 2)) != NULL;)
        digits = digits * 10 + entry->unit;
    cr_assert_eq(digits, 96374852);
    cr_assert_null(chains_first(&chains, 2));
    chains_free(&chains);
}
