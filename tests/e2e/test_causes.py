"""Causes, conditions, and what an accepted gap goes on accepting."""

import json
import random
import re

import pytest

from cause_support import build, by_name, remaining
from support import run

CALLS = {
    "calls.h": "int hooked(void);\n#define HOOK() hooked()\nint island(void);\n",
    "main.c": """#include <stdlib.h>
#include "calls.h"
volatile int sink;
static int leaf(void) {
    return 1;
}
static int middle(void) {
    return leaf() + HOOK();
}
int hooked(void) {
    return 2;
}
static int in_table(void) {
    return 3;
}
int (*table[])(void) = {in_table};
static int operand(void) {
    return 4;
}
int dead(void) {
    return 5;
}
int pong(int n);
int ping(int n) {
    return pong(n);
}
int pong(int n) {
    return ping(n);
}
static void small(int c) {
    if (c > 7)
        sink = leaf();
}
int main(int c, char **v) {
    if (c > 5) {
        sink = middle();
    }
    small(c);
    sink = c > 6 && operand();
    if (c > 9)
        abort();
    return 0;
}
""",
    "island.c": "int island(void) {\n    return 1;\n}\nint other(void) {\n    return 2;\n}\n",
}


def test_a_function_is_not_declared_dead_when_its_caller_is_left_out(covlap):
    caller = "int island(), other();\nint main(int c) {\n    return c > 5 ? island() : !other();\n}"
    build(covlap, {"main.c": caller, "island.c": CALLS["island.c"]})
    assert by_name(covlap.tables("gaps", ".")["gaps"])["island"]["caller_file"] == "main.c"
    cause = by_name(covlap.tables("gaps", ".", "--exclude", "main.c")["causes"])["island"]
    assert cause["reason"].endswith("or called from a file left out")


@pytest.mark.parametrize("source", ["tree", "tracefile"])
def test_each_kind_of_head(covlap, source):
    build(covlap, CALLS)
    covlap("merge", ".", "-o", "all.trace", "--format", "lcov2")
    tables = covlap.tables("gaps", "." if source == "tree" else "all.trace")
    gaps, causes = by_name(tables["gaps"]), tables["causes"]
    assert sum(cause["lines"] for cause in causes) == sum(gap["lines"] for gap in tables["gaps"])
    first = causes[0]
    assert (first["condition"], first["needs"], first["guard_line"]) == ("c > 5", "true", 35)
    assert (first["lines"], first["functions"], first["sampled_percent"]) == (7, 3, None)
    for name, line in ("middle", 36), ("leaf", 8), ("hooked", 8):
        assert (gaps[name]["cause"], gaps[name]["caller_line"]) == (first["id"], line)
    assert (gaps["in_table"]["cause"], gaps["in_table"]["caller_line"]) == (
        gaps["in_table"]["id"],
        16,
    )
    assert gaps["dead"]["caller_file"] is None and "dead code" in by_name(causes)["dead"]["reason"]
    assert gaps["ping"]["cause"] == gaps["pong"]["cause"]
    heads = {cause["id"]: cause for cause in causes}
    arm = heads[gaps["operand"]["cause"]]
    assert (arm["kind"], arm["condition"], arm["needs"], arm["lines"]) == (
        "arm",
        "c > 6",
        "true",
        2,
    )
    island = heads[gaps["other"]["cause"]]
    assert (island["kind"], island["id"], island["functions"]) == ("file", gaps["island"]["id"], 2)
    assert [cause["condition"] for cause in causes if cause["defensive"]] == ["c > 9"]
    assert causes[-1]["defensive"]


def test_receivers_overloads_constructors_and_lambdas(covlap):
    source = """#include <memory>
#include <vector>
volatile int sink;
struct A { int go() {
    return 1; } };
struct B {
    B(int) {
        sink = 1; }
    int go() {
        return 2; }
    int pick(int) {
        return 3; }
    int pick(int, int, int = 0) {
        return 4; }
};
struct Holder { std::vector<std::unique_ptr<B>> all; A one; };
int main(int c, char **) {
    Holder holder;
    if (c == 2)
        sink = holder.one.go();
    if (c == 3)
        sink = holder.all[0]->go();
    if (c == 4)
        sink = holder.all.back()->pick(1, 2);
    if (c == 5) {
        auto b = new B(1);
        sink = b->pick(c);
    }
    if (c == 6) {
        auto twice = [](int n) {
            return 2 * n;
        };
        sink = twice(c);
    }
}
"""
    build(covlap, {"main.cpp": source})
    tables = covlap.tables("gaps", ".")
    conditions = {cause["id"]: cause["condition"] for cause in tables["causes"]}
    found = {
        g["function"]: conditions[g["cause"]] for g in tables["gaps"] if g["kind"] == "function"
    }
    assert found == {
        "A::go()": "c == 2",
        "B::go()": "c == 3",
        "B::pick(int, int, int)": "c == 4",
        "B::B(int)": "c == 5",
        "B::pick(int)": "c == 5",
        "main::{lambda(int)#1}::operator()(int) const": "c == 6",
    }


def test_rows_of_numbers_keep_a_table_s_shape(covlap):
    source = """static int listed(void) {
    return 1;
}
struct { int a[2][2]; int (*f)(void); } table[] = {
    { { { 1, 2 },
        { 3,
          4 } },
      listed },
    { { { 5, 6 }, { 7, 8 } }
    }
};
static int later(void) {
    return 2;
}
int main(int c, char **v) {
    if (c >
        5
    )
        return later();
    return 0;
}
"""
    build(covlap, {"main.c": source})
    tables = covlap.tables("gaps", ".")
    gaps, causes = by_name(tables["gaps"]), by_name(tables["causes"])
    assert "named in a table at main.c:8" in causes["listed"]["reason"]
    assert (gaps["later"]["cause"], causes["main"]["condition"]) == (causes["main"]["id"], "c > 5")


def test_calls_in_another_language(covlap):
    covlap.write("m.py", "def a():\n  return 1\ndef b():\n  return 2\nif x:\n  a()  # b()\n")
    records = "FN:1,a\nFN:3,b\nFNDA:0,a\nFNDA:0,b\nDA:1,1\nDA:2,0\nDA:3,1\nDA:4,0\nDA:5,1\nDA:6,0\n"
    covlap.write("m.info", f"SF:m.py\n{records}end_of_record\n")
    gaps = by_name(covlap.tables("gaps", "m.info")["gaps"])
    assert (gaps["a"]["caller_line"], gaps["b"]["caller_line"]) == (6, None)


CONDITIONS = """volatile int sink;
int yes(void) { return 1; }
int no(void) { return 0; }
int main(int c, char **v) {
    if (c > 0)
        sink = 1;
    else
        sink = 2; // c > 0 | false
    if (yes() && /* and */
        no())
        sink = 3; // no() | true
    if (no() && yes())
        sink = 4; // no() | true
    if (no() || c > 3)
        sink = 5; // no() || c > 3 | true
    if (!yes())
        sink = 6; // !yes() | true
    while (no())
        sink = 7; // no() | true
    for (int i = 5; i < c; i++)
        sink = 8; // i < c | true
    switch (c) {
    case 1:
        sink = 9;
        break;
    case 2: // c | case 2
        sink = 10;
        break;
    default: // c | default
        sink = 11;
    }
    sink = c > 0
        ? yes()
        : no(); // c > 0 | false
    if (c == 1)
        return 0;
    sink = 12; // c == 1 | false
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("source", [".", "all.trace"])
def test_conditions(covlap, compiler, source):
    build(covlap, {"main.c": CONDITIONS}, compiler=compiler)
    covlap("merge", ".", "-o", "all.trace")
    gaps = sorted(covlap.tables("gaps", source)["gaps"], key=lambda gap: gap["line"])
    found = [f"{gap['condition']} | {gap['needs']}" for gap in gaps]
    wanted = re.findall("// (.*)", CONDITIONS)
    if compiler == "gcc":  # It gives that side of ?: no line of its own.
        del wanted[-2]
    if source == ".":
        assert found == wanted
    else:  # Neighbouring cases are one run of lines there, and the rest is never wrong.
        assert set(found) <= {*wanted, "None | None"} and len(set(found) & set(wanted)) >= 7


def test_no_source_withholds_conditions(covlap):
    build(covlap, {"main.c": CONDITIONS})
    covlap("report", ".", "--no-source", "--also", "markdown=coverage-report/x.md")
    pages = [page for page in (covlap.folder / "coverage-report").rglob("*") if page.is_file()]
    assert not [page for page in pages if re.search(r"c == 1|case 2", page.read_text())]
    assert "c == 1" not in covlap("gaps", ".", "--no-source", "--format", "json").stdout


def test_a_label_that_no_computed_goto_reached(covlap):
    source = """int main(int c, char **v) {
    static void *const ops[] = {&&rare, &&stop};
    goto *ops[c];
rare:
    c--;
    goto *ops[c + 1];
stop:
    return 0;
}
"""
    build(covlap, {"main.c": source})
    (gap,) = covlap.tables("gaps", ".")["gaps"]
    assert (gap["line"], gap["guard_line"], gap["inferred"]) == (4, 3, False)


def test_a_function_that_ran_only_inlined_was_called(covlap):
    source = "volatile int s;\nint twice(int x) {\n  if (x > 9)\n    s = 1;\n  return 2 * x;\n}\n"
    build(
        covlap, {"main.c": source + "int main(int c) {\n  return twice(c) - 2;\n}\n"}, level="-O2"
    )
    assert {gap["kind"] for gap in covlap.tables("gaps", ".")["gaps"]} == {"branch"}


def test_annotations_stay_within_what_github_takes(covlap):
    lines = "".join(f"DA:{2 * n + 1},1\nDA:{2 * n + 2},0\n" for n in range(25010))
    covlap.write("a.info", f"SF:a.c\n{lines}end_of_record\n")
    annotations = covlap("gaps", "a.info", "--format", "github").stdout.splitlines()
    assert len(annotations) == 11 and "25000 more gaps" in annotations[-1]
    sarif = covlap("gaps", "a.info", "--format", "sarif")
    assert len(json.loads(sarif.stdout)["runs"][0]["results"]) == 25000
    assert "(10) [cut-sarif]" in sarif.stderr


def test_a_head_accepts_what_only_it_reaches(covlap):
    build(covlap, CALLS)
    head = covlap.tables("gaps", ".")["causes"][0]["id"]
    covlap.write("ok.txt", f"covlap accepted gaps, version 1\n{head} # by design\n")
    names = set(by_name(remaining(covlap)))
    assert "leaf" in names and not names & {"middle", "hooked"}
    covlap("report", ".", "--accepted", "ok.txt")
    site = covlap.folder / "coverage-report"
    assert (site / "accepted.html").read_text().count("by design") == 3
    assert "Accepted: by design" in next(site.glob("files/main.c-????????.html")).read_text()

    # Pinned, they stay accepted once the head has run in part, and not if they grow.
    covlap("gaps", ".", "--write-accepted", "ok.txt", "--match", "^$")
    assert set(by_name(remaining(covlap))) == names
    build(
        covlap, {**CALLS, "main.c": CALLS["main.c"].replace("return 2;", "sink++;\n    return 2;")}
    )
    assert set(by_name(remaining(covlap))) == names | {"hooked"}


def random_program(choose):
    """Each bit of the argument opens some of the code."""

    def block(depth, function):
        lines = []
        for _ in range(choose.randint(1, 3)):
            test = f"bits & {1 << choose.randrange(8)}"
            if choose.random() < 0.3:
                test += f" {choose.choice(['&&', '||'])} bits & {1 << choose.randrange(8)}"
            simple = ["sink++;", f"f{choose.randint(function + 1, 12)}();"]
            if depth == 0 or choose.random() < 0.3:
                lines.append(choose.choice(simple))
                continue
            inner = block(depth - 1, function) + ["return;"] * (choose.random() < 0.2)
            lines += [f"if ({test}) {{", *["  " + line for line in inner], "}"]
        return lines

    lines = [
        "#include <stdlib.h>",
        "volatile int sink, bits;",
        "void f12(void) {",
        "  sink--;",
        "}",
    ]
    for number in reversed(range(12)):
        lines += [f"void f{number}(void) {{", *["  " + line for line in block(2, number)], "}"]
    return (
        "\n".join(lines) + "\nint main(int c, char **v) {\n  bits = atoi(v[1]);\n"
        "  f0(); f1(); f2(); f3(); f4();\n}\n"
    )


@pytest.mark.parametrize("seed", range(6))
def test_coverage_that_only_rises_never_fails_the_gate(covlap, seed):
    choose = random.Random(seed)
    options = ["--all"] * (seed % 2)
    build(covlap, {"main.c": random_program(choose)}, "0")
    covlap("gaps", ".", "--write-accepted", "ok.txt", *options)
    before = covlap.tables("gaps", ".")["gaps"]
    for _ in range(6):
        run(covlap.folder / "program", choose.randrange(256), cwd=covlap.folder)
        covlap("gaps", ".", "--accepted", "ok.txt", "--fail-on-gaps", *options)
    assert covlap.tables("gaps", ".")["gaps"] != before


CHECKS = """int step(int n) { return 0; }
int unused(void) {
    return 1;
}
int main(void) {
    int rc = step(1);
    if (rc)
        return -1;
    return 0;
}
"""


def accept_checks(covlap):
    build(covlap, {"main.c": CHECKS})
    covlap("gaps", ".", "--write-accepted", "ok.txt")
    path = covlap.folder / "ok.txt"
    path.write_text(re.sub(r"(?m)(main|unused): .* #$", r"\g<0> reason of \1", path.read_text()))
    return path


@pytest.mark.parametrize(
    "old, new, lines",
    [
        (
            "    int rc = step(1);",
            "    if (step(0))\n        return -1;\n    int rc = step(1);",
            [7],
        ),
        ("    return 1;", "    step(2);\n    return 1;", [2]),
        ("if (rc)", "if (rc > 7)", [8]),
        ("step(1)", "step(3)", []),
        ("int main", "/* A comment. */\n\nint main", []),
    ],
)
def test_an_acceptance_stays_with_the_code_that_was_reviewed(covlap, old, new, lines):
    accept_checks(covlap)
    build(covlap, {"main.c": CHECKS.replace(old, new)})
    assert [gap["line"] for gap in remaining(covlap)] == lines


def test_no_reason_is_dropped_in_silence(covlap):
    path = accept_checks(covlap)
    build(covlap, {"main.c": CHECKS.replace("return 0;\n}", "return unused() - 1;\n}")})
    assert "reason of unused" in covlap("gaps", ".", "--write-accepted", path).stderr
    assert "reason of main" in path.read_text() and "unused" not in path.read_text()
