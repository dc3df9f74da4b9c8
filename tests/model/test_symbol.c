#include <libiberty/demangle.h>

#include "model/symbol.h"
#include "model/symbol_parts.h"
#include "model/symbol_plain.h"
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

/* In a pattern, % stands for a type, # for template arguments and @ for a function's name. */
static void add_random(Buffer *out, const char *pattern, uint64_t *seed, int depth) {
    static const char *const types[] = {
        "i",        "m",      "c",         "1a",      "S_",
        "S0_",      "S2_",    "So",        "Dn",      "P%",
        "R%",       "O%",     "K%",        "PK%",     "V%",
        "F%%E",     "F%vE",   "A3_%",      "SaI%E",   "1bI#E",
        "St1cI#E",  "N1d1eE", "N1dI#E1eE", "Z1f%E1g", "ZNK1h1fEvEUl%E0_",
        "N1dB1t1eE"};
    static const char *const arguments[] = {"%",   "%",    "%#",    "JE",   "J#E",
                                            "#JE", "Li1E", "Lmn2E", "Lb1E", "L1a3E"};
    static const char *const names[] = {"1f",
                                        "L1f",
                                        "1fI#Ev",
                                        "St1f",
                                        "N1a1fE",
                                        "NK1aI#E1fE",
                                        "N12_GLOBAL__N_11aC2E",
                                        "N1aI#ED0E",
                                        "N1aC1I#EE",
                                        "N1altI#EEv",
                                        "N1aclE",
                                        "NSaI%EC2E"};
    enum { LEAVES = 9, MAX_DEPTH = 5 };
    for (; *pattern; pattern++) {
        bool deep = depth >= MAX_DEPTH;
        const char *part =
            *pattern == '%'   ? types[random_below(seed, deep ? LEAVES : COUNT_OF(types))]
              : *pattern == '#' ? arguments[random_below(seed, deep ? 1 : COUNT_OF(arguments))]
              : *pattern == '@' ? names[random_below(seed, COUNT_OF(names))]
                              : NULL;
        if (part)
            add_random(out, part, seed, depth + 1);
        else
            buffer_add_byte(out, *pattern);
    }
}

Test(symbol, plain_symbols_read_as_in_libiberty) {
    static const int options[] = {[SYMBOL_FULL] = DMGL_PARAMS | DMGL_ANSI,
                                  [SYMBOL_BRIEF] = 0,
                                  [SYMBOL_SIGNATURE] = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP};
    Buffer symbol = {0}, out = {0};
    size_t plain = 0;
    for (uint64_t i = 0, seed = 1; i < 30000; i++) {
        symbol.size = 0;
        add_random(&symbol, i % 2 ? "_Z@%" : "_Z@%%", &seed, 0);
        SymbolStyle style = (SymbolStyle)(i % COUNT_OF(options));
        if (!symbol_demangle_plain(&out, str_from(buffer_text(&symbol)), style))
            continue;
        plain++;
        char *expected = cplus_demangle_v3(symbol.data, options[style]);
        cr_assert(expected && strcmp(expected, buffer_text(&out)) == 0, "%s: %s, not %s",
                  symbol.data, out.data, expected ? expected : "refused");
        out.size = 0;
        free(expected);
    }
    cr_expect_gt(plain, 10000);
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
