"""`covlap run` keeps all that ran, names what it cannot keep, and changes no test's result."""

import os
import signal
import sys

import pytest

from reports import files, lines
from stored_tests import COMPILERS, PRINT_LINE, build, hits_by_test
from support import need, run

STARTS_CHILD = """#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
extern char **environ;
int main(int argc, char **argv) {
    char *child[] = {argv[0], "end", argv[2], NULL};
    pid_t pid;
    if (!strcmp(argv[1], "spawn"))
        posix_spawn(&pid, argv[0], NULL, NULL, child, environ);
    else if (!strcmp(argv[1], "exec") && fork() == 0)
        execv(argv[0], child);
    else if (!strcmp(argv[1], "other") && fork() == 0)
        execvp("true", child);
    else if (!strcmp(argv[1], "end") || (!strcmp(argv[1], "fork") && fork() == 0))
        !strcmp(argv[2], "abort") ? abort() : !strcmp(argv[2], "_exit") ? _exit(0) : exit(0);
    return wait(NULL) < 0;
}
"""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_child_that_writes_no_counts_is_named(covlap, compiler):
    build(covlap.folder, compiler, STARTS_CHILD)
    for how in "fork", "exec", "spawn", "other":
        for end in "exit", "_exit", "abort":
            said = covlap("run", "./main", how, end).stderr
            drops = compiler == "clang" and how in ("exec", "other")
            assert ("called exec, and lost" in said) == drops
            lost = drops or (how != "other" and end != "exit")
            assert ("child-lost-counts" in said) == lost, (how, end)
    assert "child-lost-counts" in covlap("run", "sh", "-c", "./main end abort; true").stderr
    checked = ("summary", "coverage-data", "--allow=unknown-objects", "--allow=negative-count")
    covlap(*checked, "--fail-under-lines", "1")
    covlap(*checked, "--strict", status=1)


EXECUTES = """#define _DEFAULT_SOURCE
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
    if (fork() == 0)
        return argc > 2 ? execv(argv[1], argv + 1) < 0 : execl(argv[1], "", NULL) < 0;
    return wait(NULL) < 0;
}
"""


@pytest.mark.parametrize("compiler, flag, drops", [
    ("clang", "-std=gnu99", True), ("gcc", "-std=c99", True), ("gcc", "-std=gnu99", False),
])
def test_what_exec_drops_in_a_plain_run_too_is_named(covlap, compiler, flag, drops):
    build(covlap.folder, compiler, EXECUTES, flag)
    run("./main", "/bin/true", cwd=covlap.folder)
    plain = lines(files(covlap, ".")["main.c"])
    assert (plain[6] == 0) == drops
    for words in ["/bin/true", "by execv"], ["/bin/true"]:
        said = covlap("run", "--name", "t", "./main", *words).stderr
        assert ("called exec, and lost" in said) == drops
    assert lines(files(covlap, "coverage-data")["main.c"]) == plain
    covlap.write("no-program", "").chmod(0o755)
    assert covlap("run", "./main", "./no-program", "by execv").stderr == ""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_child_with_an_environment_of_its_own_is_named(covlap, compiler):
    build(covlap.folder, compiler)
    for env in {}, {"COVLAP_NO_PRELOAD": "1"}:
        said = covlap("run", "sh", "-c", "sleep .02; env -i ./main", env=env).stderr
        assert "test-lost-counts" in said


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_program_that_clears_its_own_environment_counts(covlap, compiler):
    source = """#include <stdlib.h>
int main(void) {
    int had_path = getenv("PATH") && !getenv("PAT") && !getenv("GCOV_PREFIX_");
    clearenv();
    return !had_path || getenv("PATH");
}
"""
    build(covlap.folder, compiler, source)
    assert covlap("run", "./main").stderr == ""
    assert lines(files(covlap, "coverage-data")["main.c"])[4] == 1
    assert not list(covlap.folder.glob("*.gcda"))


def test_a_child_that_becomes_another_user_counts(covlap):
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    source = "#include <unistd.h>\nint main(void) {\n    return setuid(65534);\n}\n"
    build(covlap.folder, source=source)
    assert covlap("run", "./main", env={"TMPDIR": "/tmp"}).stderr == ""
    assert hits_by_test(covlap, 3, "coverage-data") == {"main": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "compiler, flag",
    [("gcc", "-fsanitize=address"), ("clang", "-fsanitize=address"), ("gcc", "-static")],
)
def test_programs_that_mind_preloaded_libraries_run_as_ever(covlap, compiler, flag):
    build(covlap.folder, compiler, STARTS_CHILD, flag)
    assert covlap("run", "./main", "spawn", "exit").stderr == ""
    assert hits_by_test(covlap, 17, "coverage-data") == {"main spawn exit": 1}


def test_a_program_of_another_machine_is_not_asked_to_load_the_library(covlap):
    covlap.write("qemu-any", '#!/bin/sh\necho "[$LD_PRELOAD]"\n').chmod(0o755)
    for command in ("./qemu-any",), ("sh", "-c", "./qemu-any"), ("env", "./qemu-any"):
        assert covlap("run", *command).stdout == "[]\n"


def test_a_test_that_crashed_is_not_redundant(covlap):
    build(covlap.folder)
    for name in "first", "twin":
        covlap("run", "--name", name, "./main")
    covlap("run", "--name", "crashes", "./main", "crash", status=-signal.SIGABRT)
    tests = covlap.tables("summary", "--by", "test", "coverage-data")["tests"]
    assert [(test["redundant"], test["in_subset"]) for test in tests] == [
        (False, True),
        (True, True),
        (True, False),
    ]


def test_small_llvm_programs_and_libraries_keep_their_own_counts(covlap):
    clang = (need("clang"), *COMPILERS["clang"][1:], "-Wl,--build-id")
    main = "int f(int);\nint main(int n, char **v) {\n  if (n > 1)\n    return f(0);\n}\n"
    covlap.write("f.c", "int f(int n) {\n  return n;\n}\n")
    run(*clang, "-shared", "-fPIC", "f.c", "-o", "libf.so", cwd=covlap.folder)
    for name, more in ("a", ""), ("b", "int only_here = 1;\n"):
        covlap.write(f"{name}.c", main + more)
        run(*clang, f"{name}.c", "./libf.so", "-o", name, cwd=covlap.folder)
    covlap("run", "sh", "-c", "./a; ./b x; ./b x")
    for built in "a", "b", "libf.so":
        (covlap.folder / built).unlink()
    found = files(covlap, "coverage-data")
    assert [lines(found[name])[4] for name in ("a.c", "b.c")] == [0, 2]
    assert lines(found["f.c"])[2] == 2


def test_continuous_mode_keeps_the_counts_of_a_killed_test(covlap):
    build(covlap.folder, "clang", STARTS_CHILD, "-mllvm", "-runtime-counter-relocation")
    env = {"LLVM_PROFILE_FILE": "own%c.profraw"}
    assert covlap("run", "./main", "end", "abort", env=env, status=-signal.SIGABRT).stderr == ""
    assert hits_by_test(covlap, 10, "coverage-data") == {"main end abort": 1}


@pytest.mark.parametrize("folder", ["counters", "/nowhere/counters"])
def test_a_profile_dir_changes_nothing(covlap, folder):
    build(covlap.folder, "gcc", STARTS_CHILD, f"-fprofile-dir={folder}")
    before = set(os.listdir(covlap.folder))
    assert covlap("run", "./main", "end", "exit").stderr == ""
    assert set(os.listdir(covlap.folder)) == before | {"coverage-data"}
    assert hits_by_test(covlap, 10, "coverage-data") == {"main end exit": 1}


# The first profile stays open and locked, as by a child that is slow to add its counts to it.
MANY_PROCESSES = """import fcntl, os, pathlib, subprocess, time
folder = pathlib.Path(os.environ["GCOV_PREFIX"])
subprocess.run(["./main", "a"], env={**os.environ, "LLVM_PROFILE_FILE": "late"})
subprocess.run(["./main"])
with next(folder.glob("*.profraw")).open("r+b") as held:
    fcntl.lockf(held, fcntl.LOCK_EX)
    for _ in range(20):
        subprocess.run(["./main", "a"])
    deadline = time.time() + 60
    while not (folder / "compacted").exists():
        assert time.time() < deadline
        time.sleep(.1)
    held.write(pathlib.Path("late").read_bytes())
subprocess.run(["./main", "a"])
"""


@pytest.mark.slow
def test_the_profiles_of_many_processes_are_added_up_while_the_test_runs(covlap):
    build(covlap.folder, "clang")
    covlap("run", "--name", "many", sys.executable, "-c", MANY_PROCESSES)
    assert hits_by_test(covlap, PRINT_LINE, "coverage-data") == {"many": 22}
