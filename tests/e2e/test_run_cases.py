"""`covlap run --cases`, with each real framework."""

import glob
import shlex
import signal

import pytest

from reports import files, lines
from stored_tests import FAILED, KILLED, PASSED, build, names, stored
from support import PROGRAM, need, need_header, run

# Each case runs its own line of this, so a case that ran another's shows.
SUBJECT = "volatile int seen;\nvoid mark(int which) {\n    switch (which) {\n" + "".join(
    f"    case {i}: seen = {i}; break;\n" for i in range(12)
) + "    }\n}\n"
FIRST_MARK = 4
ODD_NAMES = ["a, b", "a*", "abc", "*c", '-x [y] "q" \\ ~', "exclude:t", "#1 ?"]
ODD_NAMES += ["token=1", "token=2"]


def quoted(name):
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def compile_cases(covlap, head, cases, *flags, suffix="cpp"):
    """The cases start on line 10, and only the subject is instrumented."""
    covlap.write("subject.c", SUBJECT)
    declaration = ('extern "C" ' if suffix == "cpp" else "") + "void mark(int);"
    head = [*head, declaration, *[""] * (8 - len(head))]
    covlap.write(f"t.{suffix}", "\n".join([*head, *cases, ""]))
    run(need("gcc"), "--coverage", "-c", "subject.c", cwd=covlap.folder)
    compiler = need("g++" if suffix == "cpp" else "gcc")
    run(compiler, f"t.{suffix}", "subject.o", "-lgcov", *flags, "-o", "t", cwd=covlap.folder)


def marks(covlap, folder="coverage-data"):
    return {
        test["name"]: [line - FIRST_MARK for line, count in lines(test).items()
                       if count and FIRST_MARK <= line < FIRST_MARK + 12]
        for test in files(covlap, folder, "--tests")["subject.c"]["tests"]
    }


def check_each_case(covlap, case_names, suffix="cpp"):
    covlap("run", "--cases", "-j3", "./t")
    assert marks(covlap) == {f"t: {name}": [i] for i, name in enumerate(case_names)}
    for test in stored(covlap.folder / "coverage-data"):
        index = case_names.index(test["name"].removeprefix("t: "))
        assert (test["source"], test["line"]) == (str(covlap.folder / f"t.{suffix}"), 10 + index)
        covlap("run", "-o", "again", "--name", "again", *test["command"].split("\0")[:-1])
        assert list(marks(covlap, "again").values()) == [[index]]


def test_googletest(covlap):
    need_header("gtest/gtest.h")
    compile_cases(
        covlap,
        ["#include <gtest/gtest.h>", "struct P : testing::TestWithParam<int> {};"],
        [
            "TEST(A, one) { mark(0); }",
            'TEST(A, one2) { mark(1); ASSERT_FALSE(getenv("FAILS")); }',
            'TEST_P(P, x) { mark(GetParam()); if (getenv("FAILS")) abort(); }',
            "INSTANTIATE_TEST_SUITE_P(I, P, testing::Values(2));",
            "TEST(A, DISABLED_off) { mark(3); }",
        ],
        "-lgtest_main",
        "-lgtest",
    )
    check_each_case(covlap, ["A.one", "A.one2", "I/P.x/0"])
    data = covlap.folder / "coverage-data"

    covlap("run", "--cases", "./t", "--gtest_filter=A.*")
    assert len(stored(data)) == 3
    covlap("run", "./t")
    assert marks(covlap) == {"t": [0, 1, 2]}
    covlap("run", "--cases", "-j1", "./t")
    assert len(stored(data)) == 3

    failing = covlap("run", "--cases", "-o", "f", "env", "FAILS=1", "./t", status=1)
    assert "[  FAILED  ] A.one2" in failing.stdout and "I/P.x/0: it crashed" in failing.stderr
    assert [test["verdict"] for test in stored(covlap.folder / "f")] == [PASSED, FAILED, KILLED]
    crashing = ("env", "FAILS=1", "./t", "--gtest_filter=I*")
    covlap("run", "--cases", "-o", "f", *crashing, status=-signal.SIGABRT)

    covlap("run", "--cases", "-o", "off", "./t", "--gtest_also_run_disabled_tests")
    assert len(stored(covlap.folder / "off")) == 4
    covlap("run", "--cases", "-o", "xml", "./t", "--gtest_output=xml:all.xml")
    assert len(stored(covlap.folder / "xml")) == 3
    assert (covlap.folder / "all.xml").read_text().count('status="run"') == 3

    covlap.write(
        "CTestTestfile.cmake",
        "add_test(all ./t)\nadd_test(A.one ./t --gtest_filter=A.one)\nadd_test(judged ./t)\n"
        'set_tests_properties(judged PROPERTIES PASS_REGULAR_EXPRESSION "3 tests")\n',
    )
    covlap("run", "--cases", "-o", "suite", "--ctest", ".")
    assert marks(covlap, "suite") == {
        "A.one": [0],
        "all: A.one": [0],
        "all: A.one2": [1],
        "all: I/P.x/0": [2],
        "judged": [0, 1, 2],
    }


@pytest.mark.slow
def test_catch2(covlap):
    """With whichever of versions 2 and 3 is installed."""
    need_header("catch2/catch*.hpp")
    is_2 = bool(glob.glob("/usr/include/catch2/catch.hpp"))
    compile_cases(
        covlap,
        [f"#include <catch2/{'catch' if is_2 else 'catch_test_macros'}.hpp>"],
        [f"TEST_CASE({quoted(name)}) {{ mark({i}); }}" for i, name in enumerate(ODD_NAMES)]
        + ['TEST_CASE("a* hidden", "[.]") { mark(11); }'],
        *(["-lCatch2WithMain"] if is_2 else ["-lCatch2Main", "-lCatch2"]),
    )
    check_each_case(covlap, ODD_NAMES)
    covlap("run", "--cases", "-o", "some", "./t", "-r", "compact", "-s", "abc,token=1")
    assert sorted(marks(covlap, "some").values()) == [[2], [7]]
    said = covlap("run", "--cases", "-o", "whole", "./t", "-r", "junit").stderr
    assert "cases-not-divided" in said and len(marks(covlap, "whole")) == 1


@pytest.mark.slow
def test_doctest(covlap):
    need_header("doctest/doctest.h")
    cases = [*ODD_NAMES, "ABC"]
    compile_cases(
        covlap,
        ["#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN", "#include <doctest/doctest.h>"],
        [f"TEST_CASE({quoted(name)}) {{ mark({i}); }}" for i, name in enumerate(cases)]
        + ['TEST_CASE("a skipped" * doctest::skip()) { mark(11); }'],
    )
    check_each_case(covlap, cases)
    covlap("run", "--cases", "-o", "some", "./t", "-tc=token*")
    assert sorted(marks(covlap, "some").values()) == [[7], [8]]


def test_criterion(covlap):
    need_header("criterion/criterion.h")
    compile_cases(
        covlap,
        ["#include <criterion/criterion.h>"],
        ["Test(s, one) { mark(0); }", "Test(s, one2) { mark(1); }",
         "Test(s, off, .disabled = true) { mark(2); }"],
        "-lcriterion",
        suffix="c",
    )
    check_each_case(covlap, ["s/one", "s/one2"], "c")
    covlap("run", "--cases", "-o", "some", "./t", "--filter", "*/*2")
    assert marks(covlap, "some") == {"t: s/one2": [1]}
    assert "replaced-test" in covlap("run", "--cases", "./t", env={"UNNAMED": "1"}).stderr


def test_rust_through_cargo(covlap):
    covlap.write("Cargo.toml", '[package]\nname = "p"\nversion = "1.0.0"\nedition = "2021"\n')
    covlap.write(
        "src/lib.rs",
        "/// ```\n/// p::f();\n/// ```\npub fn f() {}\n"
        "#[test] fn a() { f() }\n#[test] fn ab() {}\n#[test] #[ignore] fn off() { panic!() }\n",
    )
    runner = shlex.join(map(str, [PROGRAM, "run", "--cases", "-o", covlap.folder / "data"]))
    for options, flags in ((), ""), (("-q",), " -C metadata=other"):
        run(
            need("cargo"), "test", "--offline", *options, "--config",
            f"target.'cfg(all())'.runner='{runner} --'",
            cwd=covlap.folder,
            env=dict.fromkeys(["RUSTFLAGS", "RUSTDOCFLAGS"], "-C instrument-coverage" + flags),
        )
    found = {test["name"]: test["line"] for test in stored(covlap.folder / "data")}
    assert len(found) == len(stored(covlap.folder / "data"))
    found.pop("doctest src_lib_rs_1_0", None)  # older versions of Cargo run it without the runner
    assert found in ({"p: a": 5, "p: ab": 6}, {"p: a": 0, "p: ab": 0})  # before Rust 1.70


def test_an_unknown_program_is_one_test_and_is_asked_nothing(covlap):
    source = """#include <stdio.h>
int main(int argc, char **argv) {
    return puts(argc > 1 ? argv[1] : "--gtest_list_tests --list-test-names-only") < 0;
}
"""
    build(covlap.folder, source=source)
    assert covlap("run", "--cases", "./main").stdout.count("\n") == 1
    assert names(covlap, "coverage-data") == ["main"]
    assert not list(covlap.folder.glob("*.gcda"))
