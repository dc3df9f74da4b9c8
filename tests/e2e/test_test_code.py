"""Test code: how it is recognised, and what follows from that."""

import pytest


def record(path, lines, test=""):
    counts = "".join(f"DA:{line},{count}\n" for line, count in lines.items())
    return f"TN:{test}\nSF:{path}\n{counts}end_of_record\n"


def kept_files(covlap, *options):
    rows = covlap.tables("summary", "a.info", "--by", "file", *options)["files"]
    return {row["name"] for row in rows}


TESTS = """tests/a.c lib/Test/b.cpp unit_tests/x/y.h src/test_a.c src/a_test.cc
src/a_unittest.cc test.c
src/a.test.cpp src/ParserTest.cpp build/_deps/googletest-src/src/gtest.cc third_party/catch.hpp
benches/b.rs src/tests.rs pkg/a_test.go app/AppTest.java web/a.spec.ts""".split()
PRODUCT = """src/a.c src/contest.c src/latest/a.c src/attest_key.c src/testament.c
googletest/src/gtest.cc
src/gtest-death-test.cc benches/b.c src/test_runner.rs vendor/zlib/a.c""".split()


def test_conventional_files(covlap):
    covlap.write("a.info", "".join(record(path, {1: 1}) for path in TESTS + PRODUCT))
    assert kept_files(covlap) == set(TESTS + PRODUCT)
    assert kept_files(covlap, "--exclude-test-code") == set(PRODUCT)


def test_folders_above_the_root_say_nothing(covlap):
    inside, outside = covlap.write("tests/app/a.c", "x\n"), covlap.write("tests/lib/b.c", "x\n")
    covlap.write("a.info", record(inside, {1: 1}) + record(outside, {1: 1}))
    assert kept_files(covlap, "--exclude-test-code", "--root", "tests/app") == {"a.c", str(outside)}


def test_globs_replace_the_convention(covlap):
    covlap.write("a.info", record("tests/a.c", {1: 1}) + record("check/b.c", {1: 1}))
    assert kept_files(covlap, "--exclude-test-code", "--test-code", "check") == {"tests/a.c"}
    assert "--test-code 'chek'" in covlap("summary", "a.info", "--test-code", "chek").stderr


@pytest.mark.parametrize("product, redundant", [("src/a.c", {"small"}), ("tests/a.c", set())])
def test_a_body_of_its_own_does_not_make_a_test_needed(covlap, product, redundant):
    """Unless there is nothing but test code."""
    covlap.write(
        "a.info",
        record(product, {1: 1, 2: 0}, "small")
        + record("tests/t.c", {1: 1, 2: 0}, "small")
        + record(product, {1: 1, 2: 1}, "large")
        + record("tests/t.c", {1: 0, 2: 1}, "large"),
    )
    rows = covlap.tables("summary", "a.info", "--by", "test")["tests"]
    assert {row["name"] for row in rows if row["redundant"]} == redundant
    assert {row["name"] for row in rows if not row["in_subset"]} == redundant
    assert {row["name"]: row["lines_hit"] for row in rows} == {"small": 2, "large": 3}


RUST = """\
pub fn kept() {} // #[cfg(test)]
#[cfg(test)] //T
use std::{fmt, io}; //T
#[cfg(not(test))]
fn real() {}
#[cfg(any(test, feature = "x"))]
fn either() {}
#[cfg(feature = "test")]
fn feature() {}
#[cfg(all(unix, test))] //T
#[inline] //T
fn pair<A, B>(a: A, b: B) -> [u8; 2] where A: Copy, B: Copy { //T
    let _ = ('}', "}", r#"}"#); //T
} //T
fn mixed() {
    #[cfg(test)] //T
    let x = S { a: 1 } //T
        .go(); //T
    match x {
        #[cfg(test)] //T
        1 => one(), //T
        _ => other(),
    }
}
#[tokio::test(flavor = "a")] //T
async fn checks<'a>(x: &'a u8) { //T
} //T
mod inner {
    #![cfg(test)] //T
    fn f() {} //T
} //T
#[cfg(test)] //T
mod support; //T
mod plain;
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rust_items(covlap, line_end):
    lines = RUST.splitlines()
    covlap.write("src/lib.rs", line_end.join(lines))
    covlap.write("src/support/mod.rs", "mod deep;\n")
    covlap.write("src/support/deep.rs", "fn f() {}\n")
    covlap.write("src/plain.rs", "fn f() {}\n")
    others = ("src/support/mod.rs", "src/support/deep.rs", "src/plain.rs")
    covlap.write(
        "a.info",
        record("src/lib.rs", dict.fromkeys(range(1, len(lines) + 1), 1))
        + "".join(record(path, {1: 1}) for path in others),
    )
    rows = covlap.tables("summary", "a.info", "--by", "file", "--exclude-test-code")["files"]
    assert {row["name"] for row in rows if row["lines_found"]} == {"src/lib.rs", "src/plain.rs"}
    merged = covlap("merge", "a.info", "--exclude-test-code", "--include", "src/lib.rs").stdout
    kept = [int(line[3:].split(",")[0]) for line in merged.splitlines() if line.startswith("DA:")]
    assert kept == [number for number, line in enumerate(lines, 1) if not line.endswith("//T")]
