"""`covlap run --ctest`: however CTest is led to its tests, and what a suite's run retires."""

import json
import signal

import pytest

from reports import files, lines
from stored_tests import FAIL_LINE, FAILED, MAIN, PASSED, PRINT_LINE
from stored_tests import build, hits_by_test, names, stored
from support import need, run


def list_tests(covlap, *statements, folder="build"):
    need("ctest")
    if not (covlap.folder / folder).exists():
        build(covlap.folder / folder)
    covlap.write(f"{folder}/CTestTestfile.cmake", "\n".join(statements) + "\n")


@pytest.mark.slow
def test_presets_dashboards_and_folders_are_measured(covlap):
    covlap.write("main.c", MAIN)
    covlap.write("sub/CMakeLists.txt", "add_test(NAME below COMMAND main a b)\n")
    covlap.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p C)\ninclude(CTest)\n"
        "add_executable(main main.c)\nadd_test(NAME top COMMAND main a)\nadd_subdirectory(sub)\n",
    )
    presets = {
        "version": 2,
        "configurePresets": [
            {"name": "p", "binaryDir": "${sourceDir}/build", "generator": "Unix Makefiles"}
        ],
        "testPresets": [{"name": "p", "configurePreset": "p"}],
    }
    covlap.write("CMakePresets.json", json.dumps(presets))
    run(need("cmake"), "--preset", "p", "-DCMAKE_C_FLAGS=--coverage", cwd=covlap.folder)
    run("cmake", "--build", "build", cwd=covlap.folder)
    list_file = covlap.folder / "build/CTestTestfile.cmake"
    before = list_file.read_bytes(), list_file.stat().st_mtime_ns
    ways = [], ["--preset", "p"], ["-T", "Test"], ["--test-dir", "build"]
    for index, options in enumerate(ways):
        covlap("run", "-o", index, "--ctest", "build", "--", *options)
        assert hits_by_test(covlap, PRINT_LINE, index) == {"top": 1, "below": 2}
    covlap("run", "-o", "0", "--ctest", "build", "--", "--test-dir", "build/sub")
    assert [(test["source"][-18:], test["line"]) for test in stored(covlap.folder / "0")][0] == (
        "sub/CMakeLists.txt",
        1,
    )
    assert names(covlap, "0") == ["below", "top"]
    assert (list_file.read_bytes(), list_file.stat().st_mtime_ns) == before
    assert not list(covlap.folder.rglob("*.gcda"))


def test_tests_that_ran_without_covlap_fail_the_run(covlap):
    list_tests(covlap, "add_test(wrapped ./main)", "_add_test(unwrapped ./main fail)",
               "set_tests_properties(unwrapped PROPERTIES WILL_FAIL ON)")
    assert "ran unwrapped without covlap" in covlap("run", "--ctest", "build", status=1).stderr


def test_a_whole_run_is_the_whole_truth(covlap):
    first, second = "add_test(first ./main a)", "add_test(second ./main fail)"
    expected = "set_tests_properties(second PROPERTIES WILL_FAIL ON)"
    list_tests(covlap, first, second, expected)
    covlap("run", "--ctest", "build", "--repeat", "2")
    covlap("run", "--ctest", "build")
    assert [path.name for path in covlap.folder.glob("coverage-data/*/")
            if path.is_dir()] == ["build"]
    assert [test["verdict"] for test in stored(covlap.folder / "coverage-data")] == [PASSED, PASSED]
    covlap("run", "--ctest", "build", "--", "-R", "first")
    covlap("run", "--ctest", "build", "--", "-N")
    assert hits_by_test(covlap, FAIL_LINE, "coverage-data") == {"first": 0, "second": 1}
    for ending in "DISABLED ON", "REQUIRED_FILES absent":
        list_tests(covlap, first, second, expected)
        covlap("run", "--ctest", "build")
        list_tests(covlap, first, second, f"set_tests_properties(second PROPERTIES {ending})")
        said = covlap("run", "--ctest", "build", status=None).stderr
        assert ("test-not-run" in said) == ("absent" in ending)
        assert names(covlap, "coverage-data") == ["first"]
    covlap("run", "--ctest", "build", "--repeat", "2", status=8)
    assert sorted(path.name for path in (covlap.folder / "coverage-data").iterdir()
                  if path.name != "states") == ["1", "2"]


def test_ctest_judges_and_its_log_is_where_it_says(covlap):
    list_tests(covlap, "add_test(wrong ./main unwanted)",
               "set_tests_properties(wrong PROPERTIES FAIL_REGULAR_EXPRESSION unwanted)")
    said = covlap("run", "--ctest", "build", status=8).stderr
    log = next(word for word in said.split() if word.endswith(".log"))
    assert "[unwanted]" in (covlap.folder / log).read_text()
    assert stored(covlap.folder / "coverage-data")[0]["verdict"] == FAILED


def test_all_that_ctest_runs_adds_up(covlap):
    list_tests(covlap, "add_test(twin ./main a)", "add_test(twin ./main a b)")
    before = '"./main a b c d" "mkdir once"'
    covlap.write("build/CTestCustom.cmake", f"set(CTEST_CUSTOM_PRE_TEST {before})\n")
    covlap("run", "--ctest", "build", "--", "-j2", "--repeat", "until-fail:2")
    assert hits_by_test(covlap, PRINT_LINE, "coverage-data") == {
        "twin": 6,
        "(outside CTest's tests)": 4,
    }


def test_two_builds_share_a_folder(covlap):
    for folder in "debug", "release":
        list_tests(covlap, "add_test(unit ./main a)", folder=folder)
        covlap("run", "--ctest", folder)
    assert names(covlap, "coverage-data") == ["unit (in debug)", "unit (in release)"]


def test_a_server_that_a_fixture_starts_counts(covlap):
    server = "#include <unistd.h>\nint main(void) {\n char c;\n return read(0, &c, 1) < 0;\n}\n"
    build(covlap.folder / "build", source=server)
    list_tests(
        covlap,
        'add_test(start sh -c "mkfifo in out; (./main <in; echo >out) >/dev/null 2>&1 &")',
        'add_test(stop sh -c "echo >in; cat out")',
        "set_tests_properties(start PROPERTIES FIXTURES_SETUP server)",
        "set_tests_properties(stop PROPERTIES FIXTURES_CLEANUP server)",
    )
    assert "lost" not in covlap("run", "--ctest", "build").stderr
    assert hits_by_test(covlap, 4, "coverage-data") == {"start": 1}


def test_counters_that_land_in_the_build_are_named(covlap):
    list_tests(covlap, 'add_test(clean sh -c "sleep .02; env -i ./main")')
    covlap("run", "--ctest", "build", env={"COVLAP_NO_PRELOAD": "1"})
    said = covlap("summary", "coverage-data", "--fail-under-lines", "0", status=3).stderr
    assert "main.gcda" in said


def test_an_interrupted_run_fails_gates_until_a_whole_one(covlap):
    parent = "$(cut -d' ' -f4 /proc/$PPID/stat)"  # of the test's covlap: CTest
    covlap.write("stop.sh", f"kill -TERM {parent}\n")
    list_tests(covlap, "add_test(first ./main)", "add_test(second sh ../stop.sh)")
    covlap("run", "--ctest", "build", status=-signal.SIGTERM)
    gate = ("summary", "coverage-data", "--fail-under-lines", "1", "--allow", "test-lost-counts")
    covlap("run", "--ctest", "build", "--", "-R", "first")
    assert "unfinished-run" in covlap(*gate, status=3).stderr
    covlap.write("stop.sh", "")
    covlap("run", "--ctest", "build")
    covlap(*gate)
    assert lines(files(covlap, "coverage-data")["main.c"])[7] == 1


def test_a_secret_among_the_variables_of_a_test_is_masked(covlap):
    list_tests(
        covlap,
        "add_test(db-test ./main Hunter22 fail)",
        'set_tests_properties(db-test PROPERTIES ENVIRONMENT "A_TOKEN=Hunter22;PASSWORD=test")',
    )
    covlap("run", "--ctest", "build")
    [test] = stored(covlap.folder / "coverage-data")
    assert (test["name"], test["command"]) == ("db-test", "./main\0***\0fail\0")
    assert "A_TOKEN=***\0PASSWORD=***\0" in test["environment"]
