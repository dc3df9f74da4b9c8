"""`covlap test` on small projects of each build system."""

import json
import os
import re
import shutil

import pytest

from reports import files, lines
from support import PROGRAM, TOP, Covlap, need, run

PART = """#include <stdlib.h>
static int twice(int n) {
    return 2 * n;
}
int part(int n) {
#ifdef __OPTIMIZE__
    abort();
#endif
    int unused;
    if (getenv("OTHER"))
        return twice(n) - 2;
    if (n > 5)
        return 1;
    return 0;
}
"""
SOURCES = {
    "src/part.c": PART,
    "src/spare.c": "int spare(void) {\n    return 1;\n}\n",
    "check.c": "int part(int);\nint main(int argc, char **argv) {\n    return part(argc);\n}\n",
}
# Each asks for what would spoil the counts or the build, and has its tests off.
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(p C)
set(CMAKE_C_FLAGS "-O2 -Wall -Werror")
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
option(P_BUILD_TESTS "" OFF)
option(P_DISABLE_TESTS "" OFF)
add_library(part SHARED src/part.c)
add_library(spare STATIC src/spare.c)
target_compile_options(part PRIVATE -O3)
if(P_BUILD_TESTS AND NOT P_DISABLE_TESTS)
  include(CTest)
  add_executable(checker EXCLUDE_FROM_ALL check.c)
  target_link_libraries(checker part)
  add_test(NAME usual COMMAND checker)
  add_test(NAME other COMMAND checker)
  set_tests_properties(other PROPERTIES ENVIRONMENT OTHER=1)
endif()
"""
MESON = """project('p', 'c', default_options: ['buildtype=release', 'werror=true', 'b_lto=true'])
part = shared_library('part', 'src/part.c', c_args: '-O3')
static_library('spare', 'src/spare.c')
if get_option('tests')
  checker = executable('checker', 'check.c', link_with: part, build_by_default: false)
  test('usual', checker)
  test('other', checker, env: {'OTHER': '1'})
endif
"""
CONFIGURE = """AC_INIT([p], [1])
AC_CONFIG_AUX_DIR([aux])
AM_INIT_AUTOMAKE([foreign subdir-objects %s])
AC_PROG_CC
AC_PROG_RANLIB
CFLAGS="-O2 -Wall -Werror"
AC_ARG_ENABLE([tests], AS_HELP_STRING([--enable-tests], [build them]))
AM_CONDITIONAL([CHECKED], [test "$enable_tests" = yes])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
AUTOMAKE = """noinst_LIBRARIES = libpart.a
libpart_a_SOURCES = src/part.c src/spare.c
if CHECKED
check_PROGRAMS = usual
usual_SOURCES = check.c
usual_LDADD = libpart.a
TESTS = usual other.sh
endif
"""
SYSTEMS = {
    "cmake": {"CMakeLists.txt": CMAKE},
    "meson": {
        "meson.build": MESON,
        "meson_options.txt": "option('tests', type: 'boolean', value: false)",
    },
    "autotools": {
        "configure.ac": CONFIGURE % "",
        "Makefile.am": AUTOMAKE + "TEST_EXTENSIONS = .sh\nSH_LOG_COMPILER = sh\n",
        "other.sh": "#!/bin/sh\nOTHER=1 ./usual\n",
    },
}
COUNTS = {2: 1, 3: 1, 5: 2, 10: 2, 11: 1, 12: 1, 13: 0, 14: 1}


def git(covlap, *arguments):
    return run("git", *arguments, cwd=covlap.folder).stdout


def create(covlap, system, **replaced):
    need({"autotools": "autoreconf"}.get(system, system))
    for name, text in {**SOURCES, **SYSTEMS[system], **replaced}.items():
        covlap.write(name, text).chmod(0o755 if name.endswith(".sh") else 0o644)
    git(covlap, "init", "-q")
    git(covlap, "add", ".")


def counts(covlap):
    found = lines(files(covlap)["part.c"])
    return {line: found[line] for line in COUNTS}


def names(covlap):
    return sorted(row["name"] for row in covlap.tables("summary", "--by", "test")["tests"])


def objects(covlap):
    return {path: path.stat().st_mtime_ns for path in covlap.folder.glob("coverage-build/**/*.o")}


def untracked(covlap):
    return git(covlap, "ls-files", "--others", "--modified", "--exclude-standard")


def check_from_checkout_to_report(covlap, system, compiler):
    create(covlap, system)
    result = covlap("test", env={"CC": need(compiler)})
    assert "`n > 5` was never true" in result.stdout and "notice" not in result.stderr
    assert result.stdout.endswith("\nReport: coverage-report/index.html\n")
    assert counts(covlap) == COUNTS
    shown = {row["name"]: row["lines_hit"] for row in covlap.tables("summary")["files"]}
    assert set(shown) == set(SOURCES) and shown["src/spare.c"] == 0
    assert names(covlap) == ["other.sh" if system == "autotools" else "other", "usual"]
    assert untracked(covlap) == ""

    before = objects(covlap)
    covlap.write("src/spare.c", "\n" + SOURCES["src/spare.c"])
    covlap("test", "--fail-under-lines=99", env={"CC": need(compiler)}, status=3)
    changed = [path.name for path, time in objects(covlap).items() if before[path] != time]
    assert len(changed) == 1 and "spare" in changed[0]
    assert counts(covlap) == COUNTS


def test_each_build_system_with_gcc(tmp_path):
    for system in SYSTEMS:
        (tmp_path / system).mkdir()
        check_from_checkout_to_report(Covlap(tmp_path / system), system, "gcc")


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_each_build_system_with_clang(covlap, system):
    check_from_checkout_to_report(covlap, system, "clang")


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_source_that_leaves_the_build_leaves_the_report(covlap, system):
    create(covlap, system)
    covlap("test")
    for name, text in SYSTEMS[system].items():
        kept = [row for row in text.splitlines(True) if "library" not in row or "spare" not in row]
        covlap.write(name, "".join(kept).replace(" src/spare.c", ""))
    covlap("test")
    assert set(files(covlap)) == {"part.c", "check.c"} and counts(covlap) == COUNTS


def test_the_users_flags_and_configuration_hold(covlap):
    plain = CMAKE.replace("set(CMAKE_C_FLAGS", "#")
    create(covlap, "cmake", **{"CMakeLists.txt": plain, "meson.build": ""})
    covlap.write("src/part.c", "#if !defined FLAG || !defined CACHED\n#error\n#endif\n" + PART)
    covlap.write("covlap.conf", "exclude = check.c\n[test]\nfail-under-lines = 99\n")
    with open(covlap.folder / "CMakeLists.txt", "a") as project:
        project.write("target_compile_definitions(part PRIVATE ${MINE})\n")
    failed = covlap("test", "--quiet", status=1)
    assert "#error" in failed.stderr and "building failed" in failed.stderr and not failed.stdout
    options = dict(env={"CFLAGS": "-DFLAG"}, cwd=covlap.folder / "src")
    result = covlap("test", "--", "-DMINE=CACHED", status=3, **options)
    assert "using CMake; for Meson, add --build-system meson" in result.stderr
    assert "check.c" not in result.stdout
    assert (covlap.folder / "coverage-report/index.html").exists()
    assert "nearest test: usual" in covlap("gaps", **options).stdout
    covlap("report", "--also", "lcov=out.info")
    assert "TN:usual" not in (covlap.folder / "out.info").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_failed_test_still_gives_a_report(covlap, system):
    create(covlap, system, **{"src/part.c": PART.replace("- 2", "- 1")})
    result = covlap("test", "--quiet", status=4)
    assert "Report:" in result.stdout and "other" in result.stderr
    assert counts(covlap) == COUNTS


@pytest.mark.slow
def test_a_project_that_was_built_in_its_own_folder_is_left_alone(covlap):
    serial = {"configure.ac": CONFIGURE % "serial-tests", "Makefile.am": AUTOMAKE}
    serial["Makefile.am"] += "check-local: usual\n\t./usual 1 2 3 4 5; true\n"
    create(covlap, "autotools", **serial)
    by_hand = "autoreconf -i && ./configure --enable-tests && make CFLAGS=-O0 check"
    run("sh", "-c", by_hand, cwd=covlap.folder)

    def tree():
        found = (path for path in covlap.folder.rglob("*") if path.is_file())
        return {path: path.stat().st_mtime_ns for path in found if "/coverage-" not in str(path)}

    before = tree()
    covlap("test")
    assert tree() == before
    assert names(covlap) == ["make check", "other.sh", "usual"]
    assert counts(covlap) == {**COUNTS, 5: 3, 10: 3, 12: 2, 13: 1}


@pytest.mark.slow
def test_tests_that_expect_a_build_in_the_source_folder(covlap):
    script = "#!/bin/sh\nOTHER=1 ./usual && read word <data.txt && echo $word >>data.txt\n"
    create(covlap, "autotools", **{"other.sh": script, "data.txt": "word\n"})
    covlap("test")
    assert untracked(covlap) == ""
    (covlap.folder / "data.txt").unlink()
    covlap("test", status=4)
    shutil.rmtree(covlap.folder / "coverage-build")
    assert {row["name"] for row in covlap.tables("summary")["files"]} == set(SOURCES)


ENVIRONMENTS = {
    "quoted": ("A=1 TOOL=\"$(SHELL) ./tool\" B='c; d' E=f\\ g", True),
    "substituted": ('A=`echo b; echo c` D="$$(echo "e f")" G=$${H:-i j}', True),
    "sequence": ("A=1; export A; test -d . && env B=2", True),
    "option": ("A=1 nice --adjustment=1", False),
    "shell": ('A="b;" $(SHELL)', False),
}


@pytest.mark.slow
def test_tests_stay_apart_unless_their_environment_ends_in_a_command(tmp_path):
    (tmp_path / "my project").mkdir()
    covlap = Covlap(tmp_path / "my project")
    makefiles = " ".join(f"{folder}/Makefile" for folder in ENVIRONMENTS)
    project = {
        "configure.ac": (CONFIGURE % "serial-tests").replace("[Makefile", f"[Makefile {makefiles}"),
        "Makefile.am": AUTOMAKE + f"SUBDIRS = . {' '.join(ENVIRONMENTS)}\n",
    }
    for folder, (text, _) in ENVIRONMENTS.items():
        project[f"{folder}/Makefile.am"] = f"TESTS = t.sh\nTESTS_ENVIRONMENT = {text}\n"
        project[f"{folder}/t.sh"] = "#!/bin/sh\n../usual\n"
    create(covlap, "autotools", **project)
    said, stored = covlap("test").stderr, names(covlap)
    for folder, (_, apart) in ENVIRONMENTS.items():
        assert (f"{folder}/t.sh" in stored) == apart
        assert (f"/{folder}, so the tests there are stored as one" in said) != apart
    assert "make check" in stored and counts(covlap)[5] == 2 + len(ENVIRONMENTS)


NESTED = """cmake_minimum_required(VERSION 3.13)
project(p NONE)
enable_language(C)
set(CMAKE_C_FLAGS --coverage)
option(P_NETWORK_TESTS "" OFF)
add_library(part STATIC src/part.c)
if(P_NETWORK_TESTS)
  message(FATAL_ERROR "not asked for")
endif()
add_subdirectory(tests)
"""
NESTED_TESTS = """project(inner C)
enable_testing()
add_test(NAME user COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_SOURCE_DIR}/user user
  --build-generator ${CMAKE_GENERATOR} --build-options -DPART=$<TARGET_FILE:part> --test-command u)
"""


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_test_may_build_its_own_project_against_the_library(covlap, compiler):
    user = "project(u C)\nadd_executable(u ../check.c)\ntarget_link_libraries(u ${PART})\n"
    lists = {"CMakeLists.txt": NESTED, "tests/CMakeLists.txt": NESTED_TESTS}
    create(covlap, "cmake", **lists, **{"user/CMakeLists.txt": user})
    covlap("test", "--", f"-DCMAKE_C_COMPILER={need(compiler)}")
    assert lines(files(covlap)["part.c"])[5] == 1


PACKAGE = '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n'
WORKSPACE = {
    "Cargo.toml": PACKAGE % "app" + '[dependencies]\nseven = { path = "seven" }\n'
    '[workspace]\nmembers = ["side"]\n[profile.dev]\nopt-level = 3\n',
    ".cargo/config.toml": '[build]\nrustflags = ["--cfg", "mine"]\n',
    ".gitignore": "Cargo.lock\n",
    "build.rs": "fn main() {}\n",
    "seven/Cargo.toml": PACKAGE % "seven" + "[lib]\nproc-macro = true\n",
    "seven/src/lib.rs": "use proc_macro::TokenStream as T;\n#[proc_macro]\n"
    'pub fn seven(_: T) -> T { "7".parse().unwrap() }\n',
    "side/Cargo.toml": PACKAGE % "side",
    "side/src/lib.rs": "#[test]\nfn t() {}\n",
    "src/lib.rs": "/// ```\n/// app::same(1);\n/// ```\n/// ```\n/// app::same(2);\n/// ```\n"
    "pub fn same<T>(x: T) -> T {\n    x\n}\n"
    "#[cfg(mine)]\npub fn seven() -> u8 {\n    seven::seven!()\n}\n",
    "tests/api.rs": "#[test]\nfn t() {\n    assert_eq!(app::seven(), 7);\n}\n",
    "tests/old.rs": "#[test]\nfn t() {\n    app::seven();\n}\n",
}


def test_a_cargo_workspace(covlap):
    need("cargo")
    for name, text in WORKSPACE.items():
        covlap.write(name, text)
    git(covlap, "init", "-q")
    git(covlap, "add", ".")
    covlap("test")
    assert {"app::api", "app::old", "side"} <= set(names(covlap)) and untracked(covlap) == ""
    (covlap.folder / "tests/old.rs").unlink()
    result = covlap("test")
    assert "notice" not in result.stderr
    shown = {row["name"]: row["lines_percent"] for row in covlap.tables("summary")["files"]}
    assert shown == {"src/lib.rs": 100, "side/src/lib.rs": 100, "tests/api.rs": 100}
    found = lines(files(covlap, "--exclude", "side")["lib.rs"])
    assert (found[7], found[11]) == (2, 1)


def test_what_is_missing_is_named(covlap):
    assert "Cargo.toml, CMakeLists.txt" in covlap("test", status=1).stderr
    assert "covlap test" in covlap("summary", status=2).stderr
    create(covlap, "meson")
    assert "looked for Cargo.toml." in covlap("test", "--build-system=cargo", status=1).stderr
    assert "CC=absent" in covlap("test", env={"CC": "absent"}, status=1).stderr
    assert "cannot run meson" in covlap("test", env={"PATH": "/nonexistent"}, status=1).stderr


def test_a_folder_of_the_users_is_never_emptied(covlap):
    create(covlap, "cmake")
    kept = covlap.write("coverage-build/notes.txt", "mine")
    assert "not covlap's" in covlap("test", status=1).stderr and kept.exists()


@pytest.mark.slow
def test_tests_that_measure_nothing_fail(covlap):
    project = "project(p C)\nenable_testing()\nadd_library(a src/part.c)\nadd_test(t true)\n"
    create(covlap, "cmake", **{"CMakeLists.txt": project})
    assert "nothing was measured" in covlap("test", status=1).stderr
    covlap.write("CMakeLists.txt", "project(p C)\nadd_library(a src/part.c)\n")
    covlap.write("configure.ac", "")
    error = covlap("test", "--", "-DNEW=1", status=1).stderr.splitlines()[-1]
    assert "no test" in error and "try --build-system autotools" in error


def follow_recipe(covlap, word, setup):
    """Runs the manual's commands that hold this word, after a build by hand."""
    manual = (TOP / "docs/test-command.md").read_text().partition("## Using your own build")[2]
    recipe = next(text for text in re.findall("```sh\n(.*?)```", manual, re.S) if word in text)
    (covlap.folder / "bin").mkdir()
    (covlap.folder / "bin/covlap").symlink_to(PROGRAM)
    env = {"PATH": f"{covlap.folder}/bin:{os.environ['PATH']}", "CC": "gcc --coverage"}
    run("sh", "-ec", f"{setup}\n{recipe}", cwd=covlap.folder, env=env)


@pytest.mark.slow
def test_the_recipe_for_meson(covlap):
    create(covlap, "meson", **{"meson.build": MESON.replace(", c_args: '-O3'", "")})
    options = "--buildtype=debug -Dwerror=false -Db_lto=false -Dtests=true"
    follow_recipe(covlap, "meson test", f"meson setup build {options}")
    assert counts(covlap) == COUNTS and len(names(covlap)) == 2


@pytest.mark.slow
def test_the_recipe_for_automake(covlap):
    automake = AUTOMAKE.replace("other.sh", "other.sh more.test") + "TEST_EXTENSIONS = .sh .test\n"
    configure = (CONFIGURE % "").replace("-O2 -Wall -Werror", "")
    create(covlap, "autotools", **{"Makefile.am": automake, "configure.ac": configure})
    covlap.write("more.test", "#!/bin/sh\n! ./usual 1 2 3 4 5\n").chmod(0o755)
    follow_recipe(covlap, "make check", "autoreconf -i; ./configure --enable-tests")
    assert counts(covlap) == {**COUNTS, 5: 3, 10: 3, 12: 2, 13: 1} and len(names(covlap)) == 3


@pytest.mark.slow
def test_the_recipe_for_cargo(covlap):
    need("cargo")
    for name, text in WORKSPACE.items():
        covlap.write(name, text.replace("#[cfg(mine)]", ""))
    follow_recipe(covlap, "cargo test", "")
    found = files(covlap, "--binary", "target")
    assert set(found) == {"lib.rs", "api.rs", "old.rs"} and lines(found["lib.rs"])[7] == 2
    assert not list(covlap.folder.rglob("*.profraw"))


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_repeats_and_changes_in_a_folder_with_a_space(tmp_path, system):
    (tmp_path / "my project").mkdir()
    covlap = Covlap(tmp_path / "my project")
    create(covlap, system)
    covlap("test", "--repeat", "2")
    assert counts(covlap) == {line: 2 * hits for line, hits in COUNTS.items()}
    covlap("test")
    covlap.write("src/part.c", PART.replace("2 * n", "n + n"))
    assert "1 of 2 tests ran" in covlap("test", "--affected").stderr
    assert counts(covlap) == COUNTS


def test_a_project_that_tests_through_a_target(covlap):
    project = """cmake_minimum_required(VERSION 2.8)
project(p C)
add_executable(checker check.c src/part.c)
add_custom_target(test checker)
"""
    create(covlap, "cmake", **{"CMakeLists.txt": project})
    covlap("test")
    assert names(covlap) == ["test"] and lines(files(covlap)["part.c"])[5] == 1


FORKS = """#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>
int part(int n) {
    pid_t child = fork();
    if (child == 0) {
        n = 0;
        execlp("true", "true", (char *)0);
    }
    if (child > 0)
        waitpid(child, &n, 0);
    return n;
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_a_child_keeps_its_counts_in_strict_c(covlap, system):
    strict = {"CMakeLists.txt": CMAKE.replace("-O2", "-std=c99")} if system == "cmake" else {}
    create(covlap, system, **strict, **{"src/part.c": FORKS})
    result = covlap("test", env={"CFLAGS": "-std=c99"})
    found = lines(files(covlap)["part.c"])
    assert [found[line] for line in (5, 7, 11)] == [2, 2, 2] and "notice" not in result.stderr
    explained = covlap("explain", "src/part.c:7", "--format", "json").stdout
    assert "LDFLAGS" not in explained and "covlap-gcc" not in explained


@pytest.mark.slow
def test_an_option_for_more_tests_is_named(covlap):
    project = CMAKE + "enable_testing()\nadd_executable(e check.c src/part.c)\nadd_test(e e)\n"
    create(covlap, "cmake", **{"CMakeLists.txt": project})
    assert "try covlap test -- -DP_BUILD_TESTS=ON\n" in covlap("test").stderr
    assert names(covlap) == ["e"]


@pytest.mark.slow
def test_a_preset_with_several_configurations(covlap):
    need("ninja")
    preset = {"name": "ci", "generator": "Ninja Multi-Config", "binaryDir": "out"}
    preset["cacheVariables"] = {"CMAKE_C_COMPILER": need("clang")}
    presets = json.dumps({"version": 3, "configurePresets": [preset]})
    create(covlap, "cmake", **{"CMakePresets.json": presets})
    covlap("test", "--", "--preset", "ci")
    assert counts(covlap) == COUNTS and untracked(covlap) == ""
