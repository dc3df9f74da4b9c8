"""What a cause claims is true: dead code, its own lines, its group, and an override's object."""

import pytest

from cause_support import build, by_name
from support import need, run

UNSPELLED = {
    "unused.h": """void by_inline(int), in_unused_table(int);
inline void unused() {
    void (*table[])(int) = {in_unused_table};
    by_inline(table[0] != 0);
}
""",
    "main.cpp": """#include "unused.h"
volatile int s;
struct V {
    int a[2];
    int *begin() {
        return a; }
    int *end() {
        return a + 2; }
    operator bool() const {
        return a[0]; }
};
#define CALL(name) on_##name(1)
#define JOIN(a, b) a##b
#ifdef LOUD
#define LOG(x) loud(x)
#define TRACE trace
#else
#define LOG(x) quiet(x)
#define TRACE
#endif
"""
    + "".join(
        f"void {name}(int x) {{\n    s = x;\n}}\n"
        for name in "on_stop left_right loud quiet trace compared as_argument by_inline "
        "in_unused_table orphan".split()
    )
    + """template <void (*F)(int)> int take() { return 0; }
int main(int c, char **) {
    V v = {{1, 2}};
    void (*none)(int) = 0;
    if (c > 5) {
        for (int x : v)
            s = x + (v ? 1 : 0);
        CALL(stop);
        JOIN(left, _right)(1);
        LOG(c);
        TRACE(s);
    }
    return (compared == none) + take<as_argument>();
}
""",
}


def test_only_what_nothing_could_name_is_called_dead(covlap):
    build(covlap, UNSPELLED)
    tables = covlap.tables("gaps", ".")
    causes, gaps = by_name(tables["causes"]), by_name(tables["gaps"])
    assert [name for name, cause in causes.items() if "dead code" in cause["reason"]] == ["orphan"]
    behind = {name for name, gap in gaps.items() if gap["cause"] == causes["main"]["id"]}
    assert behind == {"main", "V::begin", "V::end"}
    assert "in code without counts, at unused.h:3" in causes["in_unused_table"]["reason"]


def test_nothing_is_called_dead_while_a_source_is_missing(covlap):
    caller = "int used(void);\nint main(int c) {\n  return c > 5 ? used() : 0;\n}\n"
    build(covlap, {"main.c": caller, "lib.c": "int used(void) {\n  return 1;\n}\nint other;\n"})
    (covlap.folder / "main.c").unlink()
    assert "dead code" not in covlap("gaps", ".", "--format", "gnu").stdout


def test_a_function_that_only_its_own_lambda_calls_has_no_caller(covlap):
    source = """template <class F> void later(F f) { f(); }
void retry(int x) {
    later([x] {
        retry(x - 1);
    });
}
int main() {}
"""
    build(covlap, {"main.cpp": source})
    assert by_name(covlap.tables("gaps", ".")["gaps"])["retry"]["caller_line"] is None


def test_a_call_that_was_made_is_not_put_down_to_another_overload(covlap):
    kinds = "int", "char *", "double"
    puts = "".join(f"int put({kind}) {{\n    return 0;\n}}\n" for kind in kinds)
    build(covlap, {"main.cpp": puts + "int main(int c, char **) {\n    return put(c);\n}\n"})
    causes = covlap.tables("gaps", ".")["causes"]
    assert [cause["reason"] for cause in causes] == ["the function was never called"] * 2
    for style in "text", "markdown", "gnu":
        shown = covlap("gaps", ".", "--format", style).stdout
        assert "put(double)" in shown.replace("\\", "") and "put(char" in shown.replace("\\", "")


PRINTERS = """struct Printer { virtual int print() = 0; };
struct Plain : Printer {
    int print() override {
        return 0; }
};
struct Fancy : Printer {
    int print() override {
        return 2; }
};
int main(int c, char **) {
    Printer *p, *spare = SPARE;
    if (c > 5)
        p = new Fancy;
    else
        p = new Plain;
    return p->print();
}
"""


@pytest.mark.parametrize("spare, condition, line", [("0", "c > 5", 13), ("new Fancy", None, None)])
def test_an_override_waits_for_the_object_only_if_none_was_made(covlap, spare, condition, line):
    build(covlap, {"main.cpp": PRINTERS.replace("SPARE", spare)})
    tables = covlap.tables("gaps", ".")
    gap = by_name(tables["gaps"])["Fancy::print"]
    (cause,) = (cause for cause in tables["causes"] if cause["id"] == gap["cause"])
    assert (cause["condition"], gap["object_line"]) == (condition, line)


def test_own_lines_are_what_meeting_the_condition_gains(covlap):
    source = """volatile int s;
static void shared(int op) {
    if (op == 0)
        return;
    s = 1;
    s = 2;
    s = 3;
}
static void own(void) {
    s = 4;
}
void api(void) {
    shared(1);
}
int main(int c, char **v) {
    if (c > 1) {
        own();
        shared(0);
    }
    return 0;
}
"""
    build(covlap, {"main.c": source})
    first = covlap.tables("gaps", ".")["causes"][0]
    assert (first["condition"], first["lines"], first["own_lines"]) == ("c > 1", 11, 5)
    assert "hides 11 lines (5 its own)" in covlap("gaps", ".").stdout


# Guards with the same letter are one group, and those with a dash stand alone.
SETTINGS = {
    "types.h": """typedef struct machine { int trace, level; struct machine *next; } machine;
struct other { int trace; };
extern int verbose;
extern volatile int s;
void elsewhere(machine *m);
""",
    "main.c": """#include "types.h"
volatile int s;
int verbose;
static int mode;
struct { int strict; } cfg;
static void here(machine *m, struct other *o, int n) {
    int a = 0, verbose = 0;
    machine copy = *m;
    if (m->trace) // a
        s++;
    if (m->next->trace) // a
        s++;
    if (o->trace) // -
        s++;
    if (copy.trace) // -
        s++;
    if (m->level > 1) // b
        s++;
    if (m->level > 2) // -
        s++;
    if (m->level > n) // -
        s++;
    if (m->level > n) // -
        s++;
    if (verbose) // -
        s++;
    if (mode) // -
        s++;
    if (cfg.strict) // c
        s++;
}
int main(void) {
    machine m = {.next = &m};
    struct other o = {0};
    here(&m, &o, 5);
    elsewhere(&m);
    if (verbose) // d
        s++;
    if (!cfg.strict) // c
        return 0;
    s++;
}
""",
    "other.c": """#include "types.h"
static int mode;
void elsewhere(struct machine *it) {
    if (it->level > 1) // b
        s++;
    if (mode) // -
        s++;
    if (verbose) // d
        s++;
}
""",
}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_causes_that_one_setting_meets_are_a_group(covlap, compiler):
    build(covlap, SETTINGS, compiler=compiler)
    causes = covlap.tables("gaps", ".")["causes"]
    letters = [SETTINGS[c["file"]].splitlines()[c["guard_line"] - 1][-1] for c in causes]
    assert "".join(sorted(letters)) == "--------aabbccdd"
    for cause, letter in zip(causes, letters):
        assert cause["group"] == (None if letter == "-" else causes[letters.index(letter)]["id"])
    assert letters[:8:2] == letters[1:8:2]
    assert covlap("gaps", ".").stdout.count("hides 2 lines in 2 places") == 4


def test_a_getter_is_its_member(covlap):
    source = """volatile int s;
class Job {
  public:
    bool late() const { return late_; }
    bool next() { return s++ < 0; }
    void run() {
        if (late_)
            s++;
    }
  private:
    bool late_{false};
};
int main() {
    Job job, *p = &job;
    p->run();
    if (p->late())
        s++;
    if (p->next())
        s++;
    if (p->next())
        s++;
}
"""
    build(covlap, {"main.cpp": source})
    grouped = [c["condition"] for c in covlap.tables("gaps", ".")["causes"] if c["group"]]
    assert grouped == ["late_", "p->late()"]


def test_causes_in_test_code_come_last(covlap):
    test = "int f(int);\nint main(int c) {\n  if (c > 5) {\n    c++;\n    c++;\n  }\n"
    test += "  return f(0);\n}\n"
    code = "void abort(void);\nint f(int n) {\n  if (n)\n    abort();\n  return 0;\n}\n"
    build(covlap, {"tests/main.c": test, "lib.c": code})
    assert [c["file"] for c in covlap.tables("gaps", ".")["causes"]] == ["lib.c", "tests/main.c"]


def test_headers_are_not_looked_for_outside_the_root(covlap):
    main = '#include "hook.h"\nint hooked(void) {\n  return 1;\n}\n'
    main += "int main(int c) {\n  if (c > 5)\n    HOOK();\n  return 0;\n}\n"
    covlap.write("project/hook.h", '#include "../outside.h"\n')
    build(covlap, {"project/main.c": main, "outside.h": "#define HOOK() hooked()\n"})
    for root, line in (".", 7), ("project", None):
        gaps = by_name(covlap.tables("gaps", ".", "--root", root)["gaps"])
        assert gaps["hooked"]["caller_line"] == line


def complexities(covlap, data):
    rows = covlap.tables("summary", data, "--by", "function")["functions"]
    return {row["name"]: row["complexity"] for row in rows}


def test_complexity_leaves_out_inlined_code(covlap):
    source = """#include <atomic>
std::atomic<int> n;
__attribute__((always_inline)) inline int sign(int x) {
    return x > 0 ? n.load() : x < 0 ? -x : 0;
}
int main(int c, char **) {
    if (n.compare_exchange_strong(c, sign(c)))
        n.store(n.load() + 1);
}
"""
    build(covlap, {"main.cpp": source})
    assert complexities(covlap, ".")["main"] == 2


def test_functions_from_one_macro_keep_their_own_complexity(covlap):
    source = """volatile int s;
#define DEFINE(T) int T##_get(void) { return s; } void T##_set(int x) { if (x) s = 1; }
DEFINE(tree)
int main(void) { return 0; }
"""
    build(covlap, {"main.c": source})
    covlap("merge", ".", "--format", "lcov2", "-o", "all.trace")
    assert complexities(covlap, ".") == {"tree_get": 1, "tree_set": 2, "main": 1}
    assert complexities(covlap, "all.trace") == {"tree_get": None, "tree_set": None, "main": 1}


def test_a_lambda_does_not_tie_its_function_to_the_code_above(covlap):
    source = """int first(int n) {
    return n;
}
int second(int n) { auto twice = [n] { return 2 * n; };
    return twice();
}
int main() {}
"""
    build(covlap, {"main.cpp": source})
    gaps = covlap.tables("gaps", ".")["gaps"]
    assert by_name(gaps)["first"]["cause"] not in {gap["cause"] for gap in gaps if gap["line"] >= 4}


def test_a_class_s_name_does_not_name_its_virtual_functions(covlap):
    header = """struct Shape {
    virtual int area() {
        return 1; }
};
#define AS_SHAPE(wrap) wrap(::Shape, 1)
"""
    main = '#include "shape.h"\nint main() {\n    Shape shape;\n    return 0;\n}\n'
    build(covlap, {"shape.h": header, "main.cpp": main})
    area = by_name(covlap.tables("gaps", ".")["gaps"])["Shape::area"]
    assert area["caller_line"] is None


def test_a_lambda_outside_functions_is_not_passed_on_by_the_code_above(covlap):
    source = """int one() {
    return 1;
}
auto two = [](int x) {
    return 2 * x;
};
int main(int c, char **) {
    return c > 5 ? two(c) : one() - 1;
}
"""
    build(covlap, {"main.cpp": source})
    (cause,) = covlap.tables("gaps", ".")["causes"]
    assert (cause["line"], cause["reason"]) == (4, "the function was never called")


@pytest.mark.slow
def test_rust_s_generics_and_methods_go_by_their_names(covlap):
    source = """struct A(usize);
struct B(usize);
impl A {
    fn new() -> A {
        A(1)
    }
}
impl B {
    fn new() -> B {
        B(2)
    }
    fn with_capacity(n: usize) -> B { B(n) }
    fn is_empty(&self) -> bool { true }
    fn rotate_left(&self) -> usize { 1 }
}
fn first<T: Copy>(all: &[T]) -> T {
    all[0]
}
mod parse {
    pub fn parse() -> usize {
        3
    }
}
fn main() {
    if std::env::args().count().rotate_left(1) > 50 {
        let sum = first(&[A::new().0]) + parse::parse();
        assert!(Vec::<u8>::with_capacity(sum).is_empty());
        println!("{sum}");
    }
}
"""
    covlap.write("main.rs", source)
    run(need("rustc"), "-Cinstrument-coverage", "-Awarnings", "main.rs", cwd=covlap.folder)
    run(covlap.folder / "main", cwd=covlap.folder)
    gaps = covlap.tables("gaps", ".")["gaps"]
    (head,) = [gap["id"] for gap in gaps if gap["kind"] == "branch"]
    assert sorted(gap["line"] for gap in gaps if gap["cause"] == head)[:-1] == [4, 16, 20]


def test_defaults_and_operands_that_count_make_no_group(covlap):
    body = """void NAME(struct state *s) {
    if (--s->uses == 7)
        sink = 1;
    switch (s->mode) {
    case LABEL: case 0:
        break;
    default:
        sink = 2;
    }
}
"""
    source = (
        "struct state { int uses, mode; } all;\nint sink;\n"
        + body.replace("NAME", "a").replace("LABEL", "1")
        + body.replace("NAME", "b").replace("LABEL", "2")
        + "int main(void) {\n    a(&all);\n    b(&all);\n    return 0;\n}\n"
    )
    build(covlap, {"main.c": source})
    assert [cause["group"] for cause in covlap.tables("gaps", ".")["causes"]] == [None] * 4
    assignments = covlap.tables("explain", "main.c:5", ".")["assignments"]
    assert [row["line"] for row in assignments if row["name"] == "s->uses"] == [4, 14]


def test_a_function_counts_once_whatever_is_inlined_into_it(covlap):
    source = """static inline __attribute__((always_inline)) int half(int x) {
    return x / 2;
}
int other(void) {
    return 0;
}
int hash(int x) {
    return half(x) + 1;
}
int main(int c) {
    if (c > 5)
        return hash(c);
    return other();
}
"""
    build(covlap, {"main.c": source})
    (cause,) = covlap.tables("gaps", ".")["causes"]
    assert (cause["lines"], cause["functions"]) == (4, 1)
    assert "behind it: hash\n" in covlap("gaps", ".").stdout


def test_a_call_that_was_made_to_a_library_is_not_said_to_call_a_namesake(covlap):
    source = """#include <string>
struct Buffer {
    int max_size() const {
        return 1; }
};
auto kept = &Buffer::max_size;
int main() {
    auto text = std::string("a") + "b";
    return text.max_size() == 0;
}
"""
    build(covlap, {"main.cpp": source})
    (gap,) = covlap.tables("gaps", ".")["gaps"]
    assert gap["caller_line"] != 9 and "called from" not in covlap("gaps", ".").stdout


def test_code_that_was_not_compiled_names_no_member_of_an_unknown_type(covlap):
    source = """struct Writer { void emit(); void close_all(); };
void Writer::emit() {}
void Writer::close_all() {}
int main() {
    Writer writer;
#ifdef _WIN32
    console().emit();
    writer.close_all();
#endif
    return 0;
}
"""
    build(covlap, {"a.cpp": source})
    reasons = {row["line"]: row["reason"] for row in covlap.tables("gaps", ".")["causes"]}
    assert reasons[2] == "the function was never called"
    assert "in code without counts, at a.cpp:8" in reasons[3]
