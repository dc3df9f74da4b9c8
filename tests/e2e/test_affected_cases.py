"""--affected with --cases, and through `covlap test`."""

import json

import pytest

from affected_support import Project
from support import need, need_header

LIB = "int add(int x) {\n  return x + 1;\n}\nint sub(int x) {\n  return x - 1;\n}\n"
# The start of a file, a case with a name and a condition, and what to link with.
FRAMEWORKS = {
    "gtest": (
        "#include <gtest/gtest.h>",
        "TEST(S, %s) {\n  EXPECT_TRUE(%s);\n}\n",
        ["-lgtest", "-lgtest_main"],
    ),
    "doctest": (
        "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>",
        'TEST_CASE("%s") {\n  auto holds = [] { return %s; };\n  CHECK(holds());\n}\n',
        [],
    ),
}


def planned(project, *words):
    rows = json.loads(project.covlap(*words).stdout)["affected"]
    return {row["name"].split()[-1].split(".")[-1].split(":")[-1] for row in rows if row["runs"]}


@pytest.mark.slow
@pytest.mark.parametrize("framework, compiler", [("gtest", "gcc"), ("doctest", "llvm")])
def test_a_new_case_runs_alone(tmp_path, framework, compiler):
    need_header(f"{framework}/{framework}.h")
    head, case, libraries = FRAMEWORKS[framework]
    project = Project(tmp_path, compiler)
    project.libraries = libraries
    cases = {"adds": "add(1) == 2", "subs": "sub(1) == 0"}

    def check(lib):
        body = "".join(case % item for item in cases.items())
        project.write({"lib.cc": lib, "t.cc": f"{head}\nint add(int), sub(int);\n{body}"})
        project.build()
        dry = ("--affected", "--dry-run", "--format", "json")
        ran = planned(project, "run", "-o", "data", "--cases", *dry, "--", "build/t")
        whole = planned(project, "run", "-o", "build/whole", *dry, "--", "build/t")
        project.covlap("run", "-o", "build/whole", "--", "build/t")
        project.covlap("run", "-o", "data", "--cases", "--affected", "--", "build/t")
        project.covlap("run", "-o", "full", "--cases", "--", "build/t")
        assert project.counts("data") == project.counts("full") or ran == {"first"}
        assert project.counts("data", "lib.cc") == project.counts("full", "lib.cc")
        return ran, whole

    assert check(LIB) == ({"adds", "subs"}, {"t"})
    assert check(LIB.replace("x + 1", "1 + x")) == ({"adds"}, {"t"})
    cases = {"first": "add(2) == sub(4)", **cases}
    assert check(LIB.replace("x + 1", "1 + x")) == ({"first"}, {"t"})


RUST = """pub fn add(x: u32) -> u32 {
    if x > 9 { x } else { x + 1 }
}
pub fn sub(x: u32) -> u32 {
    x - 1
}
const fn limit() -> u32 { 3 }
pub const LIMIT: u32 = limit();
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(1), 2);
    }
    #[test]
    fn subs() {
        assert_eq!(super::sub(1), 0);
    }
}
"""


def check_project(project, *options, status=0):
    """What `covlap test --affected` runs, once its counts are known to be those of a full run."""
    words = ("test", *options)
    ran = planned(project, *words, "--affected", "--dry-run", "--format", "json")
    project.covlap(*words, "--affected", status=status)
    counts = project.counts("coverage-data")
    project.covlap(*words, status=status)
    assert counts == project.counts("coverage-data")
    return ran


@pytest.mark.slow
def test_cargo(tmp_path):
    need("cargo")
    project = Project(tmp_path)
    manifest = '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    project.write({"Cargo.toml": manifest, "src/lib.rs": RUST})
    project.covlap("test", "--cases")

    def after(old, new):
        project.edit("src/lib.rs", old, new)
        return check_project(project, "--cases")

    assert after("pub fn add", "// a\n\npub fn add") == set()
    assert after("x + 1", "1 + x") == {"adds"}
    assert after("    #[test]", "    #[test]\n    fn first() {}\n    #[test]") == {"first"}
    assert after("pub fn sub", "/// b\npub fn sub") == {"first", "adds", "subs"}
    assert after("{ 3 }", "{ 4 }") == {"first", "adds", "subs"}


MAIN = """#include <stdio.h>
int add(int), sub(int);
int main(void) {
#ifdef TAP
  printf("1..1\\n%s 1\\n", sub(1) == 0 ? "ok" : "not ok");
#else
  return add(1) != 2;
#endif
}
"""
BUILD_FILES = {
    "meson": {
        "meson.build": """project('p', 'c')
test('adds', executable('adds', 'main.c', 'lib.c'))
test('subs', executable('subs', 'main.c', 'lib.c', c_args: '-DTAP'), protocol: 'tap')
"""
    },
    "autoreconf": {
        "configure.ac": """AC_INIT([p], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""",
        "Makefile.am": """check_PROGRAMS = adds subs.test
TESTS = $(check_PROGRAMS)
TEST_LOG_DRIVER = $(SHELL) $(top_srcdir)/tap-driver.sh
adds_SOURCES = main.c lib.c
subs_test_SOURCES = main.c lib.c
subs_test_CPPFLAGS = -DTAP
""",
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", BUILD_FILES)
def test_runners_that_read_a_tests_output(tmp_path, tool):
    need(tool)
    project = Project(tmp_path)
    project.write({"lib.c": LIB, "main.c": MAIN, **BUILD_FILES[tool]})
    project.covlap("test")
    project.edit("lib.c", "x + 1", "1 + x")
    assert check_project(project) == {"adds"}
    project.edit("lib.c", "x - 1", "x - 2")
    project.covlap("test", "--affected", status=4)
    assert len(check_project(project, status=4)) == 1
