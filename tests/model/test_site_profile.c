#include <criterion/criterion.h>

#include "model/site_profile.h"

/* f has a line, and g inlined at line 4 with a line of its own. */
static SiteProfile *f_with_inlined_g(NamePool *names, uint64_t count) {
    SiteProfile *profile = site_profile_new();
    uint32_t f = site_profile_add_function(profile, name_intern(names, STR("f")), NULL);
    SiteRecord g = {.symbol = name_intern(names, STR("g")), .at = {4, 0}, .parent = f};
    site_profile_add_count(profile, site_profile_add_record(profile, g), (SiteLocation){1, 0},
                           count);
    site_profile_add_count(profile, f, (SiteLocation){2, 1}, 1);
    return profile;
}

Test(site_profile, finishing_orders_records_and_adds_repeats) {
    NamePool *names = name_pool_new();
    SiteProfile *profile = f_with_inlined_g(names, 5);
    uint32_t a = site_profile_add_function(profile, name_intern(names, STR("a")), NULL);
    site_profile_add_count(profile, a, (SiteLocation){9, 0}, 1);
    site_profile_add_count(profile, a, (SiteLocation){3, 0}, 2);
    site_profile_add_count(profile, a, (SiteLocation){9, 0}, UINT64_MAX);
    site_profile_finish(profile);

    cr_assert_eq(profile->function_count, 2);
    const SiteRecord *records = profile->records.items;
    cr_assert_str_eq(records[0].symbol->text, "a");
    cr_assert_eq(records[0].block_count, 2);
    cr_assert_eq(profile->blocks.items[0].at.offset, 3);
    cr_assert_eq(profile->blocks.items[1].count, UINT64_MAX);
    cr_assert_eq(records[1].child_count, 1);
    cr_assert_str_eq(records[records[1].first_child].symbol->text, "g");
    site_profile_free(profile);
    name_pool_free(names);
}

Test(site_profile, merging_many_keeps_only_the_distinct_sites) {
    NamePool *names = name_pool_new();
    SiteProfile *sum = f_with_inlined_g(names, 5);
    Error error;
    for (int i = 1; i < 100; i++) {
        cr_assert(site_profile_merge(sum, f_with_inlined_g(names, 5), &error));
        cr_assert_leq(sum->records.count, 4);
    }
    site_profile_finish(sum);
    cr_assert_eq(sum->records.count, 2);
    cr_assert_eq(sum->blocks.items[sum->records.items[1].first_block].count, 500);

    SiteProfile *probed = f_with_inlined_g(names, 5);
    probed->probe_based = true;
    cr_assert_not(site_profile_merge(sum, probed, &error));
    cr_assert_not_null(strstr(error.message, "probe-based"));
    site_profile_free(sum);
    name_pool_free(names);
}
