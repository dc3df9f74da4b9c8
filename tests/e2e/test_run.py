"""`covlap run`, and the folder that it fills."""

import gzip
import os
import shutil
import signal
import subprocess

import pytest

from reports import files, lines, merged
from stored_tests import COMPILERS, FAIL_LINE, MAIN, PRINT_LINE, build, hits_by_test, names
from support import DATA, PROGRAM, TOP, need, run


@pytest.mark.parametrize("compiler", COMPILERS)
def test_tests_stay_apart_and_the_tree_is_not_touched(covlap, compiler):
    build(covlap.folder, compiler)
    before = set(os.listdir(covlap.folder))
    assert covlap("run", "./main", "a b", "", "--name").stdout == "[a b][][--name]"
    covlap("run", "--name", "failing", "--", "./main", "fail", status=7)
    for _ in range(2):
        covlap("run", "--name", "script", "sh", "-c", './main x; "$0" y', "./main")
    assert set(os.listdir(covlap.folder)) == before | {"coverage-data"}
    assert hits_by_test(covlap, PRINT_LINE, "coverage-data") == {
        "main a b  --name": 3,
        "failing": 0,
        "script": 2,
    }
    assert lines(files(covlap, "coverage-data")["main.c"])[FAIL_LINE] == 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_test_and_their_sum_equal_a_plain_run(covlap, level):
    shutil.copytree(TOP / "samples/scheduler", covlap.folder / "sample")
    run(
        need("make"),
        "-C",
        "sample",
        "-j2",
        f"CXXFLAGS=--coverage {level}",
        "build/scheduler_test",
        cwd=covlap.folder,
    )
    program, tree = "sample/build/scheduler_test", covlap.folder / "sample/build"
    tests = run(program, "--list", cwd=covlap.folder).stdout.split()[:4]
    for test in tests:
        for counters in tree.rglob("*.gcda"):
            counters.unlink()
        covlap("run", "--name", test, program, test)
        run(program, test, cwd=covlap.folder)
        covlap("merge", tree, "--format", "lcov2", "-o", f"plain/{test}")
    plain = [f"plain/{test}" for test in tests]
    assert covlap("merge", "coverage-data").stdout == covlap("merge", *plain).stdout
    ours, theirs = (
        covlap.tables("summary", "--by", "test", *inputs)["tests"]
        for inputs in (["coverage-data"], plain)
    )
    assert ours == [{**test, "name": test["name"].removeprefix("plain/")} for test in theirs]
    assert not any(gap["inferred"] for gap in covlap.tables("gaps", "coverage-data")["gaps"])


def test_default_names_never_clash(covlap):
    for folder in "one", "two", "x/one":
        (covlap.folder / "x").mkdir(exist_ok=True)
        build(covlap.folder / folder)
        covlap("run", "-o", covlap.folder / "data", "./main", cwd=covlap.folder / folder)
    for last in "ab":
        covlap("run", "-o", "data", "one/main", "x" * 100 + last)
    found = names(covlap, "data")
    assert len(set(found)) == 5 and "main (in two)" in found and max(map(len, found)) < 100


def test_streams_environment_and_status_pass_through(covlap):
    result = covlap(
        "run",
        "-q",
        "sh",
        "-c",
        'cat; echo "$WORD" >&2; exit 5',
        input="in",
        env={"WORD": "kept"},
        status=5,
    )
    assert (result.stdout, result.stderr) == ("in", "kept\n")
    assert "cannot run absent" in covlap("run", "absent", status=127).stderr
    ignored = ("grep", "^Sig[IB]", "/proc/self/status")
    assert covlap("run", *ignored).stdout == run(*ignored).stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_test_without_counts_is_named_with_the_reason(covlap, compiler):
    build(covlap.folder, compiler)
    assert "crashed" in covlap("run", "./main", "crash", status=-signal.SIGABRT).stderr
    assert "true: it is not instrumented" in covlap("run", "true").stderr
    covlap("run", "./main")
    said = covlap("summary", "coverage-data").stderr
    assert "main crash: it crashed" in said and "not instrumented" in said


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_test_and_leaves_whole_files(covlap, number):
    build(covlap.folder)
    covlap("run", "./main", "a")
    with subprocess.Popen(
        [PROGRAM, "run", "-q", "./main", "wait"],
        cwd=covlap.folder,
        stdout=subprocess.PIPE,
        env={"TMPDIR": str(covlap.folder)},
    ) as process:
        assert process.stdout.readline() == b"waiting\n"
        process.send_signal(number)
        assert process.stdout.read() == b"" and process.wait() == -number
    assert lines(files(covlap, "coverage-data")["main.c"])[PRINT_LINE] == 1


def test_many_write_to_one_folder_at_once(covlap):
    build(covlap.folder)
    run(
        "xargs",
        "-P16",
        "-n1",
        PROGRAM,
        "run",
        "./main",
        cwd=covlap.folder,
        input="\n".join(map(str, range(40))),
    )
    assert list(hits_by_test(covlap, PRINT_LINE, "coverage-data").values()) == [1] * 40


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_old_data_is_stale_after_a_rebuild_but_serves_as_a_baseline(covlap, compiler):
    build(covlap.folder, compiler)
    covlap("run", "./main", "fail", status=7)
    shutil.copytree(covlap.folder / "coverage-data", covlap.folder / "before")
    build(covlap.folder, compiler, MAIN.replace("return 7", "return 8"))
    covlap("run", "./main", "a")
    result = covlap("merge", "coverage-data")
    assert "stale" in result.stderr
    assert f"\nDA:{FAIL_LINE},0" in result.stdout
    assert (
        f"main.c:{FAIL_LINE}"
        in covlap(
            "summary", "coverage-data", "--baseline", "before", "--fail-on-lost", status=3
        ).stderr
    )


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_folders_of_builds_that_are_gone_merge(covlap, compiler):
    for shard, mode in ("one", "a"), ("two", "fail"):
        build(covlap.folder / "build", compiler)
        covlap("run", "-o", shard, "build/main", mode, status=None)
        shutil.rmtree(covlap.folder / "build")
    assert hits_by_test(covlap, FAIL_LINE, "one", "two") == {"main a": 0, "main fail": 1}


def test_objects_that_no_test_linked_need_notes(covlap):
    build(covlap.folder / "build")
    covlap.write("build/idle.c", "int idle(void) { return 1; }\n")
    run("gcc", "--coverage", "-c", "idle.c", cwd=covlap.folder / "build")
    covlap("run", "build/main")
    assert "--notes" in covlap("summary", "coverage-data").stderr
    assert set(files(covlap, "coverage-data", "--notes", "build")) == {"main.c", "idle.c"}
    assert names(covlap, "coverage-data", "--notes", "build") == ["main"]


def test_version_1_still_reads_and_damage_is_named(covlap):
    """The fixture must never change."""
    shutil.copytree(DATA / "exports/run-1", covlap.folder / "data")
    assert hits_by_test(covlap, 3, "data") == {"gcc": 1, "llvm": 1}
    path = next((covlap.folder / "data").glob("gcc*"))
    whole = gzip.decompress(path.read_bytes())
    for content, cause in (whole[:-9], "byte"), (whole.replace(b"data 1", b"data 9"), "version 9"):
        path.write_bytes(content)
        said = covlap("merge", "data", status=1).stderr
        assert path.name in said and cause in said


CMAKE = """cmake_minimum_required(VERSION 3.19)
project(p C)
enable_testing()
add_executable(main main.c)
add_library(idle STATIC idle.c)
add_test(NAME setup COMMAND ${CMAKE_COMMAND} -E touch ready)
add_test(NAME "odd name" COMMAND main "a;b" "" "$x")
add_test(NAME prepared COMMAND sh -c "test -f ready && ./main a")
add_test(NAME failing COMMAND main fail)
add_test(NAME slow COMMAND main wait)
set_tests_properties(setup PROPERTIES FIXTURES_SETUP ready)
set_tests_properties(prepared PROPERTIES FIXTURES_REQUIRED ready PASS_REGULAR_EXPRESSION "^.a.\n?$")
set_tests_properties(failing PROPERTIES WILL_FAIL ON)
set_tests_properties(slow PROPERTIES TIMEOUT_AFTER_MATCH "0.1;waiting")
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_ctest(covlap, compiler):
    covlap.write("main.c", MAIN), covlap.write("idle.c", "int idle(void) { return 1; }\n")
    covlap.write("CMakeLists.txt", CMAKE)
    name, *flags = COMPILERS[compiler]
    run(
        need("cmake"),
        "-B",
        "build",
        f"-DCMAKE_C_COMPILER={need(name)}",
        f"-DCMAKE_C_FLAGS={' '.join(flags)}",
        cwd=covlap.folder,
    )
    run("cmake", "--build", "build", cwd=covlap.folder)
    covlap("run", "--ctest", "build", "--", "-R", "prepared")
    assert names(covlap, "coverage-data") == ["prepared", "setup"]
    result = covlap(
        "run", "--ctest", "build", "--", "-j4", "-V", "--output-junit", "j.xml", status=8
    )
    assert "[a;b][][$x]" in result.stdout and "slow: it was killed" in result.stderr
    assert "1 tests failed out of 5" in result.stdout and (covlap.folder / "build/j.xml").exists()
    assert "1/1" in covlap("run", "--ctest", "build", "--", "--rerun-failed", status=8).stdout
    assert not [path for path in covlap.folder.rglob("*") if path.suffix in (".gcda", ".profraw")]
    assert hits_by_test(covlap, PRINT_LINE, "coverage-data") == {
        "odd name": 3,
        "prepared": 1,
        "failing": 0,
    }
    assert "idle.c" in files(covlap, "coverage-data")
    assert "--notes" not in covlap("summary", "coverage-data").stderr

    covlap.write(
        "CMakeLists.txt",
        "\n".join(
            line for line in CMAKE.split("\n") if "failing" not in line and "slow" not in line
        ),
    )
    run("cmake", "--build", "build", cwd=covlap.folder)
    covlap("run", "--ctest", "build")
    assert names(covlap, "coverage-data") == ["odd name", "prepared", "setup"]


def test_meson_wrapper(covlap):
    covlap.write("main.c", MAIN)
    covlap.write(
        "meson.build",
        "project('p', 'c')\nmain = executable('main', 'main.c')\n"
        "test('a', main, args: 'a')\ntest('b', main, args: 'b')\n",
    )
    run(need("meson"), "setup", "build", "-Db_coverage=true", cwd=covlap.folder)
    run(
        "meson",
        "test",
        "-C",
        "build",
        "--wrapper",
        f"{PROGRAM} run -o {covlap.folder}/data --",
        cwd=covlap.folder,
    )
    assert hits_by_test(covlap, PRINT_LINE, "data") == {"main a": 1, "main b": 1}


def test_autoconf_log_compiler(covlap):
    covlap.write("main.c", MAIN)
    covlap.write(
        "configure.ac",
        "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    )
    covlap.write("Makefile.am", "check_PROGRAMS = main\nTESTS = main\n")
    run(need("autoreconf"), "-i", cwd=covlap.folder)
    run("./configure", "CFLAGS=--coverage", cwd=covlap.folder)
    run(
        "make", "check", f"LOG_COMPILER={PROGRAM} run -o {covlap.folder}/data --", cwd=covlap.folder
    )
    assert hits_by_test(covlap, 7, "data") == {"main": 1}


def test_cargo_runner(covlap):
    covlap.write("Cargo.toml", '[package]\nname = "p"\nversion = "1.0.0"\nedition = "2018"\n')
    covlap.write(
        "src/lib.rs",
        "pub fn sign(n: i32) -> i32 {\n    if n < 0 {\n        return -1;\n" "    }\n    1\n}\n",
    )
    for name, number in ("below", -1), ("above", 1):
        covlap.write(f"tests/{name}.rs", f"#[test]\nfn sign() {{ p::sign({number}); }}\n")
    runner = f"target.'cfg(all())'.runner='{PROGRAM} run -o {covlap.folder}/data --'"
    run(
        need("cargo"),
        "test",
        "--offline",
        "--tests",
        "--config",
        runner,
        cwd=covlap.folder,
        env={"RUSTFLAGS": "-C instrument-coverage"},
    )
    tests = files(covlap, "data", "--tests")["lib.rs"]["tests"]
    assert {test["name"]: lines(test)[3] for test in tests if lines(test)[1]} == {
        "above": 0,
        "below": 1,
    }
    assert merged(covlap, "data")["totals"]["functions"] == {"hit": 3, "found": 3}
