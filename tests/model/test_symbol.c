#include "model/symbol.h"
#include "model/symbol_parts.h"
#include "model/symbol_tree.h"
#include "support.h"

Test(symbol, demangling) {
    static const char *const cases[][3] = {
        {"_ZN3geo5scaleEi", "geo::scale(int)", "geo::scale"},
        {"_Z3maxIiET_S0_", "int max<int>(int)", "max<int>"},
        {"__Z1fv", "f()", "f"},
        {"dir/a.cpp:_ZL1fv", "f()", "f"},
        {"C:/a.cpp;_ZL1fv", "f()", "f"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
        {"_RNvCs1234_7mycrate3foo", "mycrate::foo", "mycrate::foo"},
    };
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (SymbolStyle style = SYMBOL_FULL; style <= SYMBOL_BRIEF; style++) {
            cr_expect(symbol_demangle(&out, str_from(cases[i][0]), style, NULL), "%s", cases[i][0]);
            EXPECT_WRITTEN(&out, cases[i][1 + style]);
        }
    }
}

/* In a pattern, `@` stands for a type. */
static void add_mangled(Buffer *out, const char *pattern, uint64_t *seed, int depth) {
    static const char *const types[] = {
        "i",    "1B",        "Ss",         "S_",           "S0_",        "Lb1E", "JE",
        "J@@E", "1CI@E",     "N1D1EI@@EE", "P@",           "R@",         "O@",   "K@",
        "V@",   "RK@",       "PF@@E",      "F@@@E",        "F@vE",       "y",    "A3_@",
        "M1F@", "St1GI@@@E", "Z1h@E1I",    "Z1jI@EvT_E1K", "Z1lvEUl@E_", "Dp@"};
    for (const char *at = pattern; *at != '\0'; at++)
        if (*at == '@')
            add_mangled(out, types[random_below(seed, depth < 4 ? COUNT_OF(types) : 3)], seed,
                        depth + 1);
        else
            buffer_add_byte(out, *at);
}

Test(symbol, a_brief_name_is_what_libiberty_prints) {
    static const char *const names[] = {"_Z1fI@@Evv",       "_ZNK1AI@E1fI@EEvv",
                                        "_ZN1AI@EltI@EEvv", "_ZN1AI@EcvT_I@EEv",
                                        "_ZN1AI@@ED2Ev",    "_ZZ1fI@EvT_EN1AI@E1gEv"};
    Buffer symbol = {0}, out = {0};
    uint64_t seed = 1;
    size_t decoded = 0;
    for (size_t round = 0; round < 6000; round++) {
        symbol.size = out.size = 0;
        add_mangled(&symbol, names[round % COUNT_OF(names)], &seed, 0);
        char *expected = cplus_demangle_v3(buffer_text(&symbol), DMGL_NO_OPTS);
        symbol_demangle(&out, buffer_str(&symbol), SYMBOL_BRIEF, NULL);
        if (expected && strcmp(buffer_text(&out), expected) != 0)
            cr_assert_fail("%s is %s, and not %s", symbol.data, expected, out.data);
        decoded += expected != NULL;
        free(expected);
    }
    cr_assert_gt(decoded, 3000);
    buffer_free(&symbol);
    buffer_free(&out);
}

Test(symbol, other_names_are_appended_as_they_are) {
    static const char *const names[] = {"",   "i",           "a.c:helper",
                                        "_Z", "_ZN3geo9cut", "_RNvC3foo9cut"};
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        buffer_add_byte(&out, '>');
        cr_expect_not(symbol_demangle(&out, str_from(names[i]), SYMBOL_FULL, NULL), "%s", names[i]);
        EXPECT_TEXT(str_drop(buffer_str(&out), 1), names[i]);
        buffer_free(&out);
    }
}

Test(symbol, operators_among_template_arguments_are_no_brackets) {
    Buffer out = {0};
    symbol_add_short_name(&out, STR("f<&A::operator<<, decltype (p->x), my_operator<int> >::g"));
    EXPECT_WRITTEN(&out, "f<\u2026>::g");
}
