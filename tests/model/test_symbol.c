#include <libiberty/demangle.h>

#include "model/symbol.h"
#include "model/symbol_parts.h"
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

Test(symbol, members_without_arguments_read_as_in_libiberty) {
    static const char *const starts[] = {"_ZN", "_ZNK", "_ZNV"};
    static const char *const parts[] = {"1a",
                                        "4Case",
                                        "12_GLOBAL__N_1",
                                        "12_GLOBAL__N_2",
                                        "C1",
                                        "C2",
                                        "C0",
                                        "D0",
                                        "D2",
                                        "B3tag",
                                        "0",
                                        "9cut",
                                        "IiE",
                                        "L1s",
                                        "St"};
    static const char *const ends[] = {"Ev", "Ev", "Ei", "E", "Ev.cold", ""};
    Buffer symbol = {0}, out = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        symbol.size = 0;
        buffer_add_text(&symbol, starts[random_below(&seed, COUNT_OF(starts))]);
        for (size_t count = random_below(&seed, 4); count > 0; count--)
            buffer_add_text(&symbol, parts[random_below(&seed, COUNT_OF(parts))]);
        buffer_add_text(&symbol, ends[random_below(&seed, COUNT_OF(ends))]);
        bool brief = i % 2 == 0;
        char *expected =
            cplus_demangle_v3(buffer_text(&symbol), brief ? 0 : DMGL_PARAMS | DMGL_ANSI);
        symbol_demangle(&out, buffer_str(&symbol), brief ? SYMBOL_BRIEF : SYMBOL_FULL, NULL);
        EXPECT_WRITTEN(&out, expected ? expected : buffer_text(&symbol));
        free(expected);
    }
    buffer_free(&symbol);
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
