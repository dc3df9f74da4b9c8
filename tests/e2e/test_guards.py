"""The condition of a gap, its nearest test, and what decides an unsteady line."""

import re

import pytest

from support import need, run

SOURCE_BASED = ("-fprofile-instr-generate", "-fcoverage-mapping")
TOOLCHAINS = {
    "gcc": ("gcc", "--coverage"),
    "clang-gcov": ("clang", "--coverage"),
    "clang": ("clang", *SOURCE_BASED),
}


def build(covlap, toolchain, source, name="m.c"):
    compiler, *flags = TOOLCHAINS[toolchain]
    covlap.write(name, source)
    compiler = {"gcc": "g++", "clang": "clang++"}[compiler] if name.endswith("pp") else compiler
    run(need(compiler), *flags, "-w", name, "-o", "m", cwd=covlap.folder)


def gaps_of(covlap, toolchain, source, *options, name="m.c"):
    build(covlap, toolchain, source, name)
    covlap("run", "-o", "data", "./m")
    return sorted(covlap.tables("gaps", "data", *options)["gaps"], key=lambda gap: gap["line"])


def said(gap):
    return f"{gap['condition']} | {gap['needs']} | {gap['guard_hits']}"


WRAPPED = """volatile int s;
#define BOTH(a, b) ((a) && (b))
int id(int n) { return n; }
void f(int ready, int ports, int load) {
    if (ready > 0 &&
        ports > 0 &&
        load > 8)
        s = 1; // ports > 0 | true | 2
    if (BOTH(ready, !ports) && id(load) == 3 && BOTH(ports, load))
        s = 2; // id(load) == 3 | true | 2
    if (ready && load >= '0' && ports)
        s = 3; // load >= '0' | true | 2
    while (ready && id(ports) > 1)
        s = 4; // id(ports) > 1 | true | 2
}
int main(void) {
    f(1, 0, 0), f(1, 0, 9), f(0, 1, 9);
}
"""


@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_the_operand_that_decides(covlap, toolchain):
    gaps = gaps_of(covlap, toolchain, WRAPPED)
    assert [said(gap) for gap in gaps] == re.findall("// (.*)", WRAPPED)
    assert gaps[0]["guard_line"] == 6


TEMPORARIES = """volatile int s;
struct Held { int n; Held(int n) : n(n) {} ~Held() { s = n; } };
bool holds(const Held &held) { return held.n > 0; }
int main(int c, char **) {
    Held outer(0);
    if (c > 0 && holds(c) && holds(c - 1) && c < 9)
        s = 1;
}
"""


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_temporaries_add_tests_that_are_no_operands(covlap, toolchain):
    gaps = gaps_of(covlap, toolchain, TEMPORARIES, name="m.cpp")
    assert [said(gap) for gap in gaps if gap["line"] == 7] == ["holds(c - 1) | true | 1"]


MACROS = """volatile int s;
#define RETURN_IF(c) do { if (c) return 0; } while (0)
#define CLAMP(n) \\
    if ((n) > 9) { \\
        s = 9; \\
    }
int main(int c, char **v) {
    CLAMP(c)
    switch (c) {
    case 1: {
        s = 1;
        break;
    }
    default:
        s = RARE;
    }
    RETURN_IF(c > 0);
    s = 2;
}
"""


def test_macros_in_llvms_data(covlap):
    covlap.write("rare.h", "#define RARE 7\n")
    gaps = gaps_of(covlap, "clang", '#include "rare.h"\n' + MACROS)
    assert {(gap["file"], gap["condition"], gap["needs"]) for gap in gaps} == {
        ("m.c", "(n) > 9", "true"),
        ("m.c", "c", "default"),
        ("m.c", "RETURN_IF(c > 0)", "false"),
        ("rare.h", "c", "default"),
    }
    assert len({gap["cause"] for gap in gaps if gap["needs"] == "default"}) == 1
    assert "`RETURN_IF(c > 0)` has a test that was never false" in covlap("gaps", "data").stdout
    kinds = {gap["line"]: gap["kind"] for gap in covlap.tables("gaps", "data", "--all")["gaps"]}
    assert kinds[14] == "brace"


def test_a_macro_of_the_file_in_gccs_data(covlap):
    gaps = gaps_of(covlap, "gcc", "#define RARE 7\n" + MACROS)
    assert said(gaps[-1]) == "RETURN_IF(c > 0) | false | 1"


@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_a_label_that_leads_past_the_switch_is_no_default(covlap, toolchain):
    source = """int f(int k) {
    switch (k) {
    case 0:
        return 1;
    case 1:
        break;
    }
    return 3;
}
int main(void) { return !f(0); }
"""
    assert {gap["needs"] for gap in gaps_of(covlap, toolchain, source)} == {"case 1"}


def test_where_clang_loses_an_arc_no_operand_is_named(covlap):
    """Its counts then say that `!z` was true, and it never was."""
    source = """volatile int s;
void f(int x, int y, int z) {
    if (!(x > 1 || y == 2)
        || !z)
        s = 2;
    s = 4;
}
int main(void) { f(0, 0, 1), f(2, 0, 1), f(0, 0, 1); }
"""
    assert not any(gap["condition"] for gap in gaps_of(covlap, "clang-gcov", source, "--all"))


def test_beside_a_lost_arc_the_whole_condition_is_named(covlap):
    """Which operand made it true is lost, and that it was true is not."""
    source = """volatile int s;
void f(int x, int y, int z) {
    if (!(x > 1 || y == 2) || !z)
        s = 2;
    else
        s = 3;
    if (x > 5)
        s = 4;
}
int main(void) { f(0, 0, 1), f(2, 0, 0), f(0, 0, 1); }
"""
    whole, plain = gaps_of(covlap, "clang-gcov", source)
    assert (whole["condition"], whole["needs"]) == ("!(x > 1 || y == 2) || !z", "false")
    assert said(plain) == "x > 5 | true | 3"


def test_after_a_try_that_clang_miscounts_nothing_false_is_said(covlap):
    """For `n > 0`, llvm-cov shows 1 true and -1 false."""
    source = """volatile int s;
void f(int n) {
    if (n > 7)
        s = 9;
    try {
        s = 1;
    } catch (int) {
        s = 2;
    }
    if (n > 0)
        s = 3;
    else
        s = 4;
}
int main() { f(0), f(1), f(0); }
"""
    gaps = gaps_of(covlap, "clang", source, "--all", name="m.cpp")
    assert [said(gap) for gap in gaps if gap["condition"]] == ["n > 7 | true | 3"]


def test_a_line_that_clang_misses_after_a_jump_is_blamed_on_nothing(covlap):
    """llvm-cov 14 shows 0 for the line of `s = 2`, and 2 for its region."""
    source = """volatile int s;
void f(int n) {
    do {
        if (n)
            break;
    } while (n++);
    s = 2;
}
int main(void) { f(1), f(1); }
"""
    gaps = gaps_of(covlap, "clang", source)
    assert not any(gap["guard_line"] for gap in gaps if gap["line"] == 7)


def test_an_inner_switch_to_which_gcc_gives_no_line(covlap):
    source = """volatile int s;
void note(void) { s++; }
void f(int k, int n) {
    switch (k) {
    default:
        note();
        switch (n) {
        case 1:
            s = 1;
            break;
        case 2:
            s = 2;
            break;
        }
        s = 3;
        switch (n) {
        case 5:
            s = 5;
            break;
        }
    }
}
int main(void) { f(0, 1); }
"""
    gaps = gaps_of(covlap, "gcc", source)
    assert [(gap["condition"], gap["needs"]) for gap in gaps] == [("n", "case 2"), ("n", "case 5")]


def test_a_constant_in_small_letters_does_not_turn_a_condition_round(covlap):
    source = """#define allows_suffix 1
volatile int s;
void f(int c) {
    if (allows_suffix && (c == 'U' || c == 'u'))
        s = 1;
    s = 2;
}
int main(void) { f('a'); }
"""
    (gap,) = gaps_of(covlap, "gcc", source)
    assert said(gap) == "allows_suffix && (c == 'U' || c == 'u') | true | 1"


def test_without_a_condition_the_line_that_was_missed_is_named(covlap):
    covlap.write("check.h", "#define CHECK(c) if (c) return 0\n")
    source = '#include "check.h"\nint main(int c, char **v) {\n    CHECK(c);\n    return 1;\n}\n'
    gaps_of(covlap, "gcc", source)
    assert "on line 3 was evaluated once and never went to line 4" in covlap("gaps", "data").stdout


def test_a_tracefile_shows_that_a_function_ran_inlined(covlap):
    covlap.write("m.c", "int one(void) {\n    return 1;\n}\nint two(void) {\n    return 2;\n}\n")
    functions = "FN:1,one\nFN:4,two\nFNDA:0,one\nFNDA:0,two\n"
    covlap.write("m.info", f"SF:m.c\n{functions}DA:1,0\nDA:2,3\nDA:4,0\nDA:5,0\nend_of_record\n")
    kinds = {gap["function"]: gap["kind"] for gap in covlap.tables("gaps", "m.info")["gaps"]}
    assert kinds == {"one": "branch", "two": "function"}


@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_the_nearest_test_evaluates_the_operand_and_passes(covlap, toolchain):
    source = """volatile int s;
int main(int c, char **v) {
    if (c > 1)
        s = 1;
    if (c > 2)
        s = 2;
    if (c > 1 && s > 5)
        s = 3;
    return c == 2;
}
"""
    build(covlap, toolchain, source)

    def nearest():
        (cause,) = covlap.tables("gaps", "data", "--tests", "--match", "main")["causes"][-1:]
        return cause["condition"], cause["nearest_test"]

    covlap("run", "-o", "data", "--name", "short", "./m")
    covlap("run", "-o", "data", "--name", "fails", "./m", "1", status=1)
    covlap("run", "-o", "data", "--name", "passes", "./m", "1", "2")
    assert nearest() == ("s > 5", "passes")


UNSTEADY = """int g;
int helper(void) {
    return 1;
}
void take(int awake, int stolen, int busy) {
    if (awake) {
        g++;
        if (stolen && helper())
            g += 2;
    }
    if (busy)
        return;
    g += 3;
}
int main(int c, char **v) {
    int run = v[1][0] - '0';
    take(run <= 4, run <= 2, run == 3);
}
"""


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_each_unsteady_line_hangs_on_its_own_operand(covlap, toolchain):
    build(covlap, toolchain, UNSTEADY)
    runs = [f"runs/{number}" for number in range(1, 6)]
    for folder in runs:
        covlap("run", "-o", folder, "./m", folder[-1])
    rows = covlap.tables("summary", "--runs", *runs)["unsteady"]
    found = {row["line"]: (row["condition"], row["needs"], row["runs_hit"]) for row in rows}
    assert [found[line] for line in (3, 7, 9, 12, 13)] == [
        ("stolen", "true", 2),
        ("awake", "true", 4),
        ("stolen", "true", 2),
        ("busy", "true", 1),
        ("busy", "false", 4),
    ]
    covlap("report", "--runs", *runs, "--no-source", "-o", "site")
    assert "stolen" not in (covlap.folder / "site/unsteady.html").read_text()


def test_unsteady_lines_behind_labels_a_loop_macro_and_a_handler(covlap):
    source = """volatile int s;
#define TIMES(i, n) for (int i = 0; i < n; i++)
void f(int run) {
    switch (run) {
    case 1:
    case 2:
        s = 1;
    }
    try {
        if (run == 3)
            throw 1;
    } catch (int) {
        s = 2;
    }
    TIMES(i, run - 1)
        return;
    s = 3;
}
int main(int c, char **v) { f(v[1][0] - '0'); }
"""
    build(covlap, "gcc", source, "m.cpp")
    runs = [f"runs/{number}" for number in range(1, 5)]
    for folder in runs:
        covlap("run", "-o", folder, "./m", folder[-1])
    rows = covlap.tables("summary", "--runs", *runs)["unsteady"]
    found = {row["line"]: (row["condition"], row["needs"]) for row in rows}
    assert [found[line] for line in (7, 13, 17)] == [
        ("run", "case 1 or case 2"),
        ("run == 3", "true"),
        ("TIMES(i, run - 1)", "false"),
    ]


@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_long_conditions_and_switches_name_each_part(covlap, toolchain):
    terms = "".join(f"        || v[{n}] == 0\n" for n in range(1, 500))
    cases = "".join(f"    case {n}:\n        return {n};\n" for n in range(2, 500))
    source = f"int f(char **v) {{\n    return v[0] != 0\n{terms}    ;\n}}\n"
    source += f"int main(int c, char **v) {{\n    switch (c) {{\n{cases}    }}\n    f(v);\n}}\n"
    gaps = gaps_of(covlap, toolchain, source, "--all")
    assert said(gaps[0]) == "v[0] != 0 | false | 1"
    labelled = [gap for gap in gaps if gap["condition"] == "c" and gap["lines"]]
    assert [gap["needs"] for gap in labelled] == [f"case {n}" for n in range(2, 500)]
