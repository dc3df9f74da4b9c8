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
