#include <criterion/criterion.h>

#include "model/profile.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"
#include "model/tree_order.h"

typedef struct {
    const char *given, *expected;
} Case;

static void expect_text(Str actual, Case test) {
    cr_expect(str_equal(actual, str_from(test.expected)), "%s gave %.*s", test.given,
              STR_SHOWN(actual));
}

Test(profile, event_base_names) {
    static const Case cases[] = {
        {"cycles:ppp", "cycles"},
        {"page-faults/period=8/u", "page-faults"},
        {"cpu-clock/freq=99/:u", "cpu-clock"},
        {"sched:sched_switch", "sched:sched_switch"},
        {"cpu_core/cycles/u", "cpu_core/cycles/"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(event_base_name(str_from(cases[i].given)), cases[i]);
}

Test(profile, clones_lose_only_their_marks) {
    static const Case cases[] = {
        {"f.isra.0.cold.1", "f"},
        {"dir/a.cpp;_ZL1fv.__uniq.12", "_ZL1fv"},
        {"memcpy@plt", "memcpy"},
        {"main.mix", "main.mix"},
        {".cold", ".cold"},
        {"a.b::c", "a.b::c"},
        {"Ljava/lang/String;::hashCode", "Ljava/lang/String;::hashCode"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(symbol_strip_clone(str_from(cases[i].given)), cases[i]);
}

Test(profile, parameters_are_stripped) {
    static const Case cases[] = {
        {"f(void (*)(int)) const [clone .cold]", "f"},
        {"Box::operator()", "Box::operator()"},
        {"Box::operator()() const", "Box::operator()"},
        {"(anonymous namespace)::f", "(anonymous namespace)::f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(symbol_strip_parameters(str_from(cases[i].given)), cases[i]);
}

Test(profile, trees_are_ordered_by_weight_then_key) {
    TreeLink links[] = {
        {.parent = TREE_NO_PARENT, .weight = 1},
        {.parent = TREE_NO_PARENT, .weight = 2, .key = 1},
        {.parent = 1, .key = 9},
        {.parent = 1, .key = 3},
        {.parent = 3},
    };
    static const uint32_t places[] = {4, 0, 3, 1, 2}, sizes[] = {1, 4, 1, 2, 1};
    tree_order(links, COUNT_OF(links));
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        cr_expect_eq(links[i].place, places[i]);
        cr_expect_eq(links[i].size, sizes[i]);
    }
}
