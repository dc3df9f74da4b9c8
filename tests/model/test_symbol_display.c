#include "model/symbol_display.h"
#include "support.h"

/* A symbol, the function's name, and the instance's. */
static const char *const names[][3] = {
    {"main", "main", "main"},
    {"lib/a.c:helper", "helper", "lib/a.c:helper"},
    {"_ZN3geo5scaleEi", "geo::scale(int)", "geo::scale(int)"},
    {"a.cpp:_ZN12_GLOBAL__N_11fB5cxx11Ev", "f()", "f()"},
    {"_Z3maxIiET_S0_S0_", "max<…>(T, T)", "max<int>(int, int)"},
    {"_Z4makeIJicEEvDpOT_", "make<…>(T&&...)", "make<int, char>(int&&, char&&)"},
    {"_ZN3BoxIiE3putERKi", "Box<…>::put(…)", "Box<int>::put(int const&)"},
    {"_ZNK3BoxIiE4sizeEv", "Box<…>::size() const", "Box<int>::size() const"},
    {"_ZlsIiEvR1ST_", "operator<< <…>(S&, T)", "operator<< <int>(S&, int)"},
    {"_ZN1AltERKS_", "A::operator<(A const&)", "A::operator<(A const&)"},
    {"_ZN1AclEi", "A::operator()(int)", "A::operator()(int)"},
    {"_ZZ1fiENKUlPKcE0_clES0_", "f::{lambda#2}", "f::{lambda#2}"},
    {"_ZZ4mainENK3$_0clEi", "main::{lambda#1}", "main::{lambda#1}"},
    {"_ZZ4mainENKUlT_E_clIiEEDaS_", "main::{lambda#1}", "main::{lambda#1}<int>(int) const"},
    {"_Z1fRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", "f(std::string const&)",
     "f(std::string const&)"},
    {"_Z1fSt6vectorIiSaIiEE", "f(std::vector<int>)", "f(std::vector<int>)"},
    {"_Z1fRKSaIcEi", "f(std::allocator<char> const&, int)", "f(std::allocator<char> const&, int)"},
    {"_Z1fmmmmmmb", "f(unsigned long, unsigned long, …, bool)",
     "f(unsigned long, unsigned long, unsigned long, unsigned long, unsigned long, unsigned long, "
     "bool)"},
    {"_ZNK3NotIiEcv7MatcherIT_EImEEv", "Not<…>::operator Matcher<…>() const",
     "Not<int>::operator Matcher<T><unsigned long>() const"},
    {"_Z1fIiEvN1AIXsr1BIT_EE1vEE1tE", "f<…>(A<B<T>::v>::t)", "f<int>(A<B<int>::v>::t)"},
    {"_Z1fIiEvN1AIXsr1BIT_E1vEE1tE", "f<…>(A<B<T>::v>::t)", "f<int>(A<B<int>::v>::t)"},
    {"_Z1fv.cold", "f() [clone .cold]", "f() [clone .cold]"},
    {"_Z1fv@plt", "f()@plt", "f()@plt"},
    {"int const* ns::max<int>(int, int)", "ns::max<…>(…)", "ns::max<int>(int, int)"},
    {"(anonymous namespace)::walk", "walk", "walk"},
    {"<alloc::vec::Vec<T> as core::ops::Drop>::drop",
     "<alloc::vec::Vec<…> as core::ops::Drop>::drop",
     "<alloc::vec::Vec<T> as core::ops::Drop>::drop"},
    {"core::ptr::<impl *const T>::is_null", "core::ptr::<impl *const T>::is_null",
     "core::ptr::<impl *const T>::is_null"},
    {"_RINvCs1234_5crate3foolE", "crate::foo::<…>", "crate::foo::<i32>"},
    {"Foo.<init>(I)V", "Foo.<init>(I)V", "Foo.<init>(I)V"},
    {"main.(*Server).Run", "main.(*Server).Run", "main.(*Server).Run"},
    {"<module> (app.py:3)", "<module> (app.py:3)", "<module> (app.py:3)"},
};

Test(symbol_display, names) {
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cr_expect(symbol_add_display_name(&out, str_from(names[i][0])), "%s", names[i][0]);
        EXPECT_WRITTEN(&out, names[i][1]);
        cr_expect(symbol_add_instance_name(&out, str_from(names[i][0])), "%s", names[i][0]);
        EXPECT_WRITTEN(&out, names[i][2]);
    }
}

Test(symbol_display, a_symbol_that_cannot_be_decoded_stays) {
    Buffer out = {0};
    cr_expect_not(symbol_add_display_name(&out, STR("_ZN3geo9cut")));
    EXPECT_WRITTEN(&out, "_ZN3geo9cut");
}

/* Brackets that never close, and operators at the very end. */
Test(symbol_display, any_start_of_a_name_gives_some_text) {
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t form = 0; form < 3; form++)
            for (Str name = str_from(names[i][form]); name.size > 0; name.size--) {
                char *exact = duplicate(name.data, name.size, 1);
                buffer_add_byte(&out, '>');
                symbol_add_display_name(&out, (Str){exact, name.size});
                symbol_add_instance_name(&out, (Str){exact, name.size});
                cr_assert(out.size > 1 && out.data[0] == '>', "%.*s", STR_SHOWN(name));
                out.size = 0;
                free(exact);
            }
    buffer_free(&out);
}
