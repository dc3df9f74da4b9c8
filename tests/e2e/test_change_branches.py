"""A change's branches and functions, and what its source says that the diff does not."""

import pytest

from change_support import Project, adds_lines, categories

MAIN = """volatile int a = 1, b, s;
static void step(void) {
  if (a)
    s++;
}
int main(void) {
  step();
  a = 0;
  step();
  return 0;
}
"""
COMPILERS = ["gcc", "clang"]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("condition", ["a || b", "a ||\n      b", "a\n      || b"])
def test_a_new_condition_that_was_never_true(covlap, compiler, condition):
    project = Project(covlap, {"m.c": MAIN}, compiler)
    project.edit("m.c", "(a)", f"({condition})")
    project.test()
    [patch] = project.tables()["patch"]
    assert (patch["lines_percent"], patch["branches_hit"], patch["branches_found"]) == (100, 3, 4)
    project.summary("--fail-under-patch=100", "--fail-under-patch-branches=75")
    assert "m.c:" in project.summary("--fail-under-patch-branches=76", status=3)

    change = ("build", "--since", "HEAD")
    annotations = covlap("gaps", *change, "--format", "github").stdout
    assert annotations.startswith("::warning file=m.c") and "`b` was never true" in annotations
    covlap("report", *change, "-o", "site", "--also=github=site/a", "--also=markdown=site/a.md")
    assert (covlap.folder / "site/a").read_text() == annotations
    markdown = (covlap.folder / "site/a.md").read_text()
    assert "branches are taken: 3 of 4" in markdown and "<code>b</code> was never true" in markdown
    page = (covlap.folder / "site/change.html").read_text()
    assert "<code>b</code> was never true" in page and "new branch, not taken" in page


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_branch_is_lost_while_every_line_still_runs(covlap, compiler):
    project = Project(covlap, {"m.c": MAIN}, compiler)
    project.keep_baseline()
    project.edit("m.c", "  a = 0;\n", "")
    project.edit("m.c", "volatile", "/* Moves every line. */\n\nvolatile")
    project.test()
    assert categories(project.tables("--baseline=old.info"), "branches") == {"CBC": 1, "LBC": 1}
    project.summary("--baseline=old.info", "--fail-on-lost")
    gate = project.summary("--baseline=old.info", "--fail-on-lost-branches", status=3)
    assert "m.c:5: 1 branch lost coverage" in gate
    gaps = covlap("gaps", "build", "--since=HEAD", "--baseline=old.info").stdout
    assert "`a` was never false" in gaps


@pytest.mark.parametrize("form", ["lcov", "lcov2", "json"])
def test_exception_arms_count_in_no_gate(covlap, form):
    source = (
        "#include <string>\nvolatile int t = 1;\nvoid f() { if (t) throw 1; }\nint main() {\n"
        "  for (int i = 0; i < 2; i++, t = 0)\n    try { f(); } catch (...) {}\n}\n"
    )
    project = Project(covlap, {"m.cpp": source})
    project.keep_baseline(form)
    project.edit("m.cpp", "int main() {\n", 'int main() {\n  std::string a("a"), b = a + a;\n')
    project.edit("m.cpp", "{ if (t) throw 1; }", "{}")
    project.test()
    gates = ["--fail-under-patch-branches=100", "--fail-on-lost-branches"]
    project.summary("--baseline=old.info", *gates)
    assert project.tables()["patch"][0]["branches_found"] == 0


def arms(*lines):
    records = [f"BRDA:{n},0,{i},{taken}" for n, row in lines for i, taken in enumerate(row)]
    return "\n".join(["SF:a.c", *records, "DA:1,1", "end_of_record\n"])


@pytest.mark.parametrize(("before", "now", "expected"), [
    ("10", "01", {"LBC": 1, "GBC": 1}),
    ("11", "0011", {"CBC": 2, "UIC": 2}),
    ("1110", "10", {"CBC": 1, "UBC": 1, "ECB": 2}),
    ("1111", "10", {"CBC": 1, "LBC": 1, "ECB": 2}),
])
def test_a_line_whose_arms_changed_in_number(covlap, before, now, expected):
    covlap.write("old.info", arms((1, before)))
    covlap.write("new.info", arms((1, now)))
    tables = covlap.tables("summary", "new.info", "--baseline=old.info")
    assert categories(tables, "branches") == expected


def test_an_arm_that_only_some_runs_took_is_not_lost(covlap):
    for name, taken in {"1": "11", "2": "10", "new": "10"}.items():
        covlap.write(f"{name}.info", arms((1, taken)))
    command = "summary new.info --baseline=1.info --baseline=2.info --fail-on-lost-branches".split()
    covlap(*command, status=3)
    covlap(*command, "--runs")


@pytest.mark.parametrize("form", ["lcov", "json"])
def test_the_branch_gates_fail_without_branches(covlap, form):
    line = "void f(int a) { if (a) g(); }"
    covlap.write("a.c", line)
    covlap.write("with.info", arms((1, "11")))
    covlap.write("plain.info", arms())
    covlap("merge", "plain.info", "--format", form, "-o", "without")
    diff = covlap.write("d", adds_lines("a.c", 1, 1).replace("line 1", line))
    for command in (
        ["with.info", "--baseline=without", "--fail-on-lost-branches"],
        ["without", "--baseline=with.info", "--fail-on-lost-branches"],
        ["without", "--patch", diff, "--fail-under-patch-branches=1"],
    ):
        assert "no branches" in covlap("summary", *command, status=3).stderr


def test_rust_without_arms_has_not_measured_branches(covlap):
    covlap.write("a.info", "SF:a.rs\nDA:1,1\nend_of_record\n")
    covlap("merge", "a.info", "--format=json", "-o", "a.json")
    command = ["summary", "a.json", "--baseline=a.json", "--fail-on-lost-branches"]
    assert "no branches" in covlap(*command, status=3).stderr


def test_functions_have_categories(covlap):
    names = ["kept", "lost", "gained", "never", "deleted"]
    source = "".join(f"void {name}(void) {{}}\n" for name in names)
    project = Project(covlap, {"m.c": source + "int main(void) {\n  kept();\n  lost();\n}\n"})
    project.keep_baseline()
    project.edit("m.c", "void deleted(void) {}", "void used(void) {}\nvoid unused(void) {}")
    project.edit("m.c", "  lost();", "  gained(), used();")
    project.test()
    tables = project.tables("--baseline=old.info")
    once = dict.fromkeys(["LBC", "GBC", "UBC", "DUB", "GNC", "UNC"], 1)
    assert categories(tables, "functions") == {"CBC": 2, **once}
    assert (tables["patch"][0]["functions_hit"], tables["patch"][0]["functions_found"]) == (1, 2)
    rows = [row for row in tables["newly_uncovered"] if row["kind"] == "functions"]
    assert {row["function"]: row["category"] for row in rows} == {"lost": "LBC", "unused": "UNC"}


TWICE = "template <class T>\nT twice(T x) {\n  return x + x;\n}\n"
HALF = "inline int half(int x) {\n  return x / 2;\n}\n"


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("calls", ["half(0)", "twice(0)", "0"])
def test_code_that_is_no_longer_emitted_is_lost(covlap, compiler, calls):
    main = '#include "h.h"\nint main() {\n  return half(0) + twice(0);\n}\n'
    header = f"#ifndef H\n#define H\n{TWICE}{HALF}#endif\n"
    project = Project(covlap, {"h.h": header, "m.cpp": main}, compiler)
    project.keep_baseline()
    project.edit("m.cpp", "half(0) + twice(0)", calls)
    project.test()
    line = 7 if calls == "twice(0)" else 4
    assert f"h.h:{line}: " in project.summary("--baseline=old.info", "--fail-on-lost", status=3)
    lost = categories(project.tables("--baseline=old.info"), "functions")["LBC"]
    assert lost == (2 if calls == "0" else 1)
    options = ["build", "--since=HEAD", "--baseline=old.info"]
    assert "file=h.h" in covlap("gaps", *options, "--format=github").stdout
    covlap("report", *options, "-o", "site", "--only=changed")
    page = (covlap.folder / "site/change.html").read_text()
    assert "h.h" in page.split("Newly uncovered code")[1]


@pytest.mark.parametrize(("before", "after"), [
    ("#if 0\n", "#endif\n"), ("#ifdef X\n", "#endif\n"), ("/*\n", "*/\n"),
])
def test_code_that_was_switched_off_is_not_lost(covlap, before, after):
    main = '#include "h.h"\nint main() {\n  return half(0) + twice(0);\n}\n'
    project = Project(covlap, {"h.h": TWICE + HALF, "m.cpp": main})
    project.keep_baseline()
    project.edit("h.h", HALF, before + HALF + after)
    project.edit("m.cpp", "half(0) + ", "")
    project.test()
    project.summary("--baseline=old.info", "--fail-on-lost")


def test_a_new_function_that_nothing_uses(covlap):
    main = '#include "h.h"\nint main() { return half(0); }\n'
    project = Project(covlap, {"h.h": HALF, "m.cpp": main})
    harmless = "constexpr int two() { return 2; }\n#ifdef X\nint f() { return 1; }\n#endif\n"
    project.write({"h.h": HALF + TWICE + harmless})
    project.edit("h.h", "x / 2", "x >> 1")
    project.test()
    assert [(row["name"], row["line"]) for row in project.tables()["unmeasured"]] == [("h.h", 6)]
    project.summary("--fail-under-patch=50")
    assert "1 of 2" in project.summary("--fail-under-patch=51", status=3)
    project.summary("--fail-under-patch=100", "--allow=patch-unused-function")


STATEMENTS = """static int note(int code, const char *text) { return code + !text; }
int main(int c, char **v) {
  if (c > 5)
    note(1,
         /* why */
         "unrun call");
  else
    note(2,
         "else call");
  switch (c) {
  case 9: {
    const char *names[] = {
      "first",
      "unrun table",
    };
    return !names[1];
  }
  }
  return note(0,
              "return");
}
"""


@pytest.mark.parametrize(("word", "expected"), [
    ("unrun call", {"UNC": 1}), ("unrun table", {"UNC": 1}), ("else call", {"GNC": 1}),
    ('"return', {"GNC": 1}), ("why", {}),
])
def test_an_edit_to_a_later_line_of_a_statement(covlap, word, expected):
    project = Project(covlap, {"m.c": STATEMENTS})
    project.edit("m.c", word, word + "!")
    project.test()
    assert categories(project.tables()) == expected
    assert len(covlap.tables("gaps", "build", "--since=HEAD")["gaps"]) == ("UNC" in expected)


def test_a_long_list_gives_its_count_and_the_way_to_the_rest(covlap):
    for name, odd in {"old": 1, "new": 0}.items():
        lines = "".join(f"DA:{n},{odd if n % 2 else 1}\n" for n in range(1, 25))
        sections = (f"SF:{n}.c\n{lines}end_of_record\n" for n in range(23))
        covlap.write(f"{name}.info", "".join(sections))
    command = ["summary", "new.info", "--baseline=old.info"]
    gate = covlap(*command, "--fail-on-lost", status=3).stderr
    assert "12 lines lost coverage, at 1, 3," in gate
    assert "and 4 more; covlap summary --by change" in gate
    assert "and 36 lines in 3 more files" in gate
    assert len(covlap(*command, "--by=change", "--format=csv").stdout.splitlines()) == 1 + 23 * 12
