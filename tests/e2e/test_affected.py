"""--affected: which tests each kind of change runs. Project.check also compares with a full run."""

import json
import os
import shutil

import pytest

from affected_support import Project
from support import PROGRAM, need, run

LIB = """#include "lib.h"
int add(int x) {
  return x + 1;
}
int sub(int x) {
  if (x > 2)
    return x - 1;
  return x;
}
int unused(void) { return 0; }
"""
MAIN = """#include "lib.h"
volatile int sink;
int main(int count, char **words) {
  int result = words[1][0] == 'a' ? add(count) : words[1][0] == 's' ? sub(count) : 0;
  while (result-- > 0)
    sink = result;
  return words[1][0] == 'f';
}
"""
HEADER = "int add(int x);\nint sub(int x);\n"
ALL = {"add", "sub", "none"}


def start(folder, compiler="gcc", suffix=".c", depends=False, files=None):
    project = Project(folder, compiler, depends)
    project.tests = sorted(ALL)
    project.write({f"lib{suffix}": LIB, f"main{suffix}": MAIN, "lib.h": HEADER, "notes.md": "a"})
    project.write(files or {})
    project.build()
    project.run()
    return project


def after(project, name, old, new, *options):
    project.edit(name, old, new)
    project.build()
    return project.check(*options)


@pytest.mark.parametrize("compiler", ["gcc", "llvm"])
def test_narrow_changes(tmp_path, compiler):
    project = start(tmp_path, compiler)
    assert project.check() == {}
    assert after(project, "lib.c", "int add(int x) {", "/* a\n */\nint  add( int x ) { // b") == {}
    ran = after(project, "lib.c", "x + 1", "x + 2")
    assert ran == {"add": "it ran add (lib.c:4), which changed"}
    project.edit("lib.h", "int add", "int fresh(int);\nint add")
    assert after(project, "lib.c", "int sub", "int fresh(int x) { return x; }\nint sub") == {}
    assert set(after(project, "lib.c", "  return x;", "  return fresh(x);")) == {"sub"}
    assert after(project, "lib.c", "int unused(void) { return 0; }\n", "") == {}
    project.write({"lib.c": (tmp_path / "lib.c").read_text().replace("\n", "\r\n")})
    project.build()
    assert project.check() == {}


@pytest.mark.parametrize(
    "before, now, word",
    [
        ("", "int table[] = {\n1,\n2\n};", "outside its functions"),
        ("int table[] = {\n1,\n2\n};", "int table[] = {\n1,\n3\n};", "outside its functions"),
        ("#define F(x) 1", "#define F (x) 1", "outside its functions"),
        ("int v = 1 - -1, w = v - --v;", "int v = 1 - -1, w = v - - -v;", "outside its functions"),
        ('const char *s = R"(\n)";', 'const char *s = R"(\n\n)";', "outside its functions"),
        ("#define Q(x) #x\nauto s = Q(a+b);", "#define Q(x) #x\nauto s = Q(a + b);", "outside"),
        ("void f() {\n#define A 1\n}", "void f() {\n#define A 2\n}", "declared differently"),
        ("", "int add(long) { return 0; }", "may pick it"),
        ("", 'extern "C" int rand() { return 4; }', "may pick it"),
        ("", "__attribute__((constructor)) void early() {}", "may pick it"),
        ("#define E [[gnu::constructor]]", "#define E [[gnu::constructor]]\nE void e() {}", "pick"),
        ("struct S {};", "struct S { ~S() {} };", "may pick it"),
        ("struct S {};", "struct S {};\nint operator+(S, S) { return 0; }", "may pick it"),
        ("struct S { S(int); };\nint n;", "struct S { S(int); };\nint n;\nint object(n);", "pick"),
        ("constexpr int c() { return 1; }", "constexpr int c() { return 2; }", "evaluates"),
        ("#define C constexpr\nC void c() {}", "#define C constexpr\nC void c() { 1; }", "evalu"),
        ("auto c() { return 1; }", "auto c() { return 1L; }", "evaluates"),
        ("[[gnu::destructor]] void d() {}", "[[gnu::destructor]] void d() { 1; }", "no count"),
    ],
)  # fmt: skip
def test_wide_changes(tmp_path, before, now, word):
    """The plan alone, since none of these edits changes a count."""
    project = Project(tmp_path)
    project.tests = ["a"]
    text = "int add(int x) { return x; }\n%s\nint main() {}\n"
    project.write({"a.cc": text % before})
    project.build()
    project.run()
    project.write({"a.cc": text % now})
    assert word in project.planned()["a"]


def test_other_files(tmp_path):
    project = start(tmp_path, files={"data/ignored": "", "inputs/case.c": "// expected: 1\n"})
    project.edit("notes.md", "a", "b")
    assert project.planned() == dict.fromkeys(ALL, "notes.md changed")
    assert project.check("--ignore-changes", "*.md") == {}
    project.write({"new.txt": ""})
    assert project.check() == dict.fromkeys(ALL, "new.txt is new")
    project.edit("inputs/case.c", "1", "2")
    assert project.check() == dict.fromkeys(ALL, "inputs/case.c changed")
    assert set(after(project, "lib.c", "x + 1", "x + 2", "--ignore-changes", "*")) == {"add"}
    project.write({"covlap.conf": "ignore-changes = *.conf\nignore-changes = inputs\n"})
    project.edit("inputs/case.c", "2", "3")
    assert project.check() == {}
    (tmp_path / "link").symlink_to("inputs")
    assert project.check() == dict.fromkeys(ALL, "link is new")
    shutil.rmtree(tmp_path / ".git")
    assert project.check() == dict.fromkeys(ALL, "the root is not in a git work tree")


def test_the_tests_own_state(tmp_path):
    project = start(tmp_path)
    project.tests += ["fail", "/bin/true"]
    assert project.check() == dict.fromkeys(["fail", "/bin/true"], "it has no stored data")
    assert project.check() == {"fail": "it was not seen to pass last time"}
    assert set(after(project, "lib.c", "int add", "\nint add")) == {"fail", "/bin/true"}
    words = ("run", "-o", "data", "--affected", "--name", "add", "--", "build/t")
    assert "its command, variables or properties changed" in project.covlap(*words, "s").stderr
    assert "0 of 1 test ran" in project.covlap(*words, "s").stderr
    for snapshot in tmp_path.glob("data/build/*.snapshot"):
        snapshot.write_bytes(snapshot.read_bytes()[:-9])
    project.edit("notes.md", "a", "b")
    assert project.planned("--ignore-changes", "*")["sub"] == "its snapshot is missing or damaged"


def test_a_dry_run_changes_nothing(tmp_path):
    project = start(tmp_path)
    project.edit("lib.c", "x + 1", "x + 2")
    project.build()
    before = {path: path.read_bytes() for path in tmp_path.glob("data/**/*.*")}
    words = ("run", "-o", "data", "--affected", "--dry-run")
    listing = project.covlap(*words, *project.command("add"))
    assert listing.stdout == (
        "1 of 1 test would run.\nBecause it ran add (lib.c:2), which changed:\n  add\n"
    )
    project.planned()
    assert before == {path: path.read_bytes() for path in tmp_path.glob("data/**/*.*")}
    assert "needs --affected" in project.covlap("run", "--dry-run", "--", "true", status=2).stderr


def test_changes_to_the_build(tmp_path):
    files = {"build/made.h": "#define MADE 1\n", "lib.h": '#include "made.h"\n' + HEADER}
    project = start(tmp_path, files={**files, "lib.c": LIB.replace("x + 1", "x + MADE + __GNUC__")})
    project.edit("build/made.h", "1", "2")
    project.build("-DAGAIN")
    assert project.check() == dict.fromkeys(ALL, "the generated source build/made.h changed")
    project.build("-D__GNUC__=3")
    assert all("no source to explain it" in project.planned()[test] for test in ALL)
    project.run()
    project.edit("lib.c", "x - 1", "x - 2")
    project.build("-g", "-D__GNUC__=4")
    assert all("the compiler or its flags" in project.planned()[test] for test in ALL)


def test_a_source_that_was_edited_and_not_built(tmp_path):
    project = start(tmp_path)
    project.edit("lib.c", "x + 1", "x + 5")
    os.utime(tmp_path / "lib.c", ns=(0, (tmp_path / "build/t").stat().st_mtime_ns + 1))
    project.run()
    assert "was newer than" in after(project, "lib.c", "x - 1", "x - 2")["add"]


@pytest.mark.parametrize("compiler", ["gcc", "llvm"])
@pytest.mark.parametrize("depends", [False, True])
def test_dependency_files_narrow_other_text(tmp_path, compiler, depends):
    project = Project(tmp_path, compiler, depends)
    project.tests = ["build/one", "build/two"]
    for name in ("one", "two"):
        source = f'#include "{name}.h"\nint main(void) {{ return N > 5; }}\n'
        project.write({f"{name}.h": "#define N 1\n", f"{name}.c": source})
    for edit in (False, True):
        project.edit("one.h", "1", "2" if edit else "1")
        for name in ("one", "two"):
            project.build(program=name, sources=f"{name}.c")
        ran = project.check()
    assert set(ran) == ({"build/one"} if depends else {"build/one", "build/two"})


def test_code_that_runs_without_counts(tmp_path):
    """An inline function whose copy the linker takes from an object that is not measured."""
    header = "inline int get() { return 0; }\nint lib();\n"
    project = Project(tmp_path)
    project.tests = ["a"]
    project.write({"a.h": header, "lib.cc": '#include "a.h"\nint lib() { return get(); }\n'})
    project.write({"main.cpp": '#include "a.h"\nint main() { return get() + lib(); }\n'})
    (tmp_path / "build").mkdir()
    for value in "01":
        project.edit("a.h", "0", value)
        run("g++", "-c", "main.cpp", "-o", "build/main.o", cwd=tmp_path)
        run("g++", "--coverage", "-c", "lib.cc", "-o", "build/lib.o", cwd=tmp_path)
        run("g++", "--coverage", "main.o", "lib.o", "-o", "t", cwd=tmp_path / "build")
        ran = project.check()
    assert "without counts" in ran["a"]


def test_a_generator_that_shares_code_with_the_tests(tmp_path):
    project = Project(tmp_path)
    project.tests = ["a"]
    main = '#include <stdio.h>\nint main(void) { return fgetc(fopen("build/made", "r")) - 65; }\n'
    project.write({"lib.c": "int letter(void) { return 65; }\n", "lib_test.c": main})
    project.write({"lib_gen.cc": '#include <stdio.h>\nextern "C" int letter();\n'})
    project.edit("lib_gen.cc", "();\n", "();\nint main() { putchar(letter()); }\n")
    for value in ("65", "66"):
        project.edit("lib.c", "65", value)
        project.build(sources="lib*.c")
        objects = ("lib_gen.cc", "build/lib.o")
        run("g++", "--coverage", *objects, "-o", "build/gen", cwd=tmp_path)
        run("sh", "-c", "build/gen > build/made", cwd=tmp_path)
        for counters in tmp_path.glob("build/*.gcda"):  # as if its output had been slow to arrive
            os.utime(counters, ns=(0, counters.stat().st_mtime_ns - 10**9))
        ran = project.check()
    assert ran == {"a": "the generated file build/made changed"}


@pytest.mark.parametrize("compiler", ["gcc", "llvm"])
def test_data_from_another_checkout(tmp_path, compiler):
    first = start(tmp_path / "main", compiler, depends=True)
    second = Project(tmp_path / "pull request", compiler, depends=True)
    second.tests = first.tests
    built = shutil.ignore_patterns("*.o", "*.gcno", "*.d", "t", ".git")
    shutil.copytree(first.folder, second.folder, False, built, shutil.copy, dirs_exist_ok=True)
    shutil.rmtree(first.folder)
    assert set(after(second, "lib.c", "x - 1", "x - 2")) == {"sub"}


CMAKE = """cmake_minimum_required(VERSION 3.20)
project(p C)
enable_testing()
add_executable(t lib.c main.c)
target_compile_options(t PRIVATE --coverage)
target_link_options(t PRIVATE --coverage)
add_test(NAME add COMMAND t add)
add_test(NAME sub COMMAND t sub)
add_test(NAME fails COMMAND t fail)
foreach(name set_up user other_user after alone)
  add_test(NAME ${name} COMMAND t none)
endforeach()
set_tests_properties(fails PROPERTIES WILL_FAIL ON)
set_tests_properties(set_up PROPERTIES FIXTURES_SETUP A)
set_tests_properties(add other_user PROPERTIES FIXTURES_REQUIRED A)
set_tests_properties(sub PROPERTIES FIXTURES_SETUP B)
set_tests_properties(user PROPERTIES FIXTURES_REQUIRED B)
set_tests_properties(after PROPERTIES DEPENDS user)
"""


@pytest.mark.slow
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_ctest(tmp_path, generator):
    need("ninja" if generator == "Ninja" else "make")
    project = Project(tmp_path)
    project.write({"lib.c": LIB, "main.c": MAIN, "lib.h": HEADER, "CMakeLists.txt": CMAKE})
    run(need("cmake"), "-B", "build", "-G", generator, cwd=tmp_path)

    order = [1, -1] * 3

    def check(old, new):
        project.edit("lib.c", old, new)
        run("cmake", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", cwd=tmp_path)
        commands = tmp_path / "build/compile_commands.json"  # whose order CMake does not keep
        commands.write_text(json.dumps(json.loads(commands.read_text())[:: order.pop()], indent=2))
        run("cmake", "--build", "build", cwd=tmp_path)
        words = ("run", "--ctest", "build", "-o", "data", "--affected")
        rows = project.covlap.tables(*words, "--dry-run")["affected"]
        planned = {row["name"] for row in rows if row["runs"]}
        assert len(rows) == 8
        assert f"{len(planned)} of 8 tests ran" in project.covlap(*words).stderr
        project.covlap("run", "--ctest", "build", "-o", "full")
        assert project.counts("data") == project.counts("full")
        return planned

    assert len(check("", "")) == 8
    assert check("int add", "// a\nint add") == set()
    assert check("x + 1", "x + 2") == {"add", "set_up"}
    assert check("x - 1", "x - 2") == {"sub", "user", "after"}
    assert len(list(tmp_path.glob("data/build/*.snapshot"))) == 1
    run("cmake", "-B", "build", "-DCMAKE_C_FLAGS=-DOTHER", cwd=tmp_path)
    assert len(check("x - 2", "x - 3")) == 8


def test_a_function_that_an_exception_leaves_without_a_count(tmp_path):
    """clang's gcov counters may all stand after the call that throws."""
    source = """int fail(int x) { throw x; }
int pass(int x) {
  if (fail(x + 1))
    return 1;
  return 2;
}
int main() {
  try {
    return pass(-1);
  } catch (int thrown) {
    return thrown;
  }
}
"""
    project = Project(tmp_path, "clang-gcov")
    project.tests = ["a"]
    project.write({"a.cc": source})
    project.build()
    assert project.run() == {"a": 0}
    assert set(after(project, "a.cc", "x + 1", "x + 2")) == {"a"}


def test_statements_in_an_included_file(tmp_path):
    lib = LIB.replace("  return x + 1;", '#include "steps.h"\n  return x;')
    steps = "if (x < 0) { x = 0; }\nelse if (x > 0) { x += 1; }\n"
    project = start(tmp_path, files={"lib.c": lib, "steps.h": steps})
    assert "add" in after(project, "steps.h", "+= 1", "+= 2")


@pytest.mark.parametrize("compiler", ["gcc", "llvm"])
def test_a_body_that_makes_a_template_register_itself(tmp_path, compiler):
    source = """int registered;
template <class T> struct Plugin { static int number; };
template <class T> int Plugin<T>::number = ++registered;
int never() {
  return 0;
}
int main() { return registered; }
"""
    project = Project(tmp_path, compiler)
    project.tests = ["a"]
    project.write({"a.cc": source})
    project.build()
    project.run()
    assert set(after(project, "a.cc", "return 0", "return Plugin<int>::number")) == {"a"}


@pytest.mark.parametrize("watched", [True, False])
def test_a_child_that_takes_its_counts_with_it(tmp_path, monkeypatch, watched):
    if not watched:
        monkeypatch.setenv("COVLAP_NO_PRELOAD", "1")
    child = """#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
  if (words[1][0] == 'a' && fork() == 0)
    _exit(add(0) - 1);
  int status = 0;
  wait(&status);
  return status != 0;
}
"""
    project = start(tmp_path, files={"main.c": HEADER + child})
    project.edit("lib.c", "x + 1", "x + 2")
    project.build()
    assert set(project.planned()) == ({"add"} if watched else ALL)


def test_what_a_child_runs_before_exec(tmp_path):
    child = """#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
  if (words[1][0] == 'a' && fork() == 0)
    execlp(add(0) == 1 ? "true" : "false", "", (char *)0);
  int status = 0;
  wait(&status);
  return status != 0;
}
"""
    project = start(tmp_path, "llvm", files={"main.c": HEADER + child})
    project.edit("lib.c", "x + 1", "x + 2")
    project.build()
    assert set(project.planned()) == {"add"}


def test_a_variable_that_the_shell_sets(tmp_path):
    start(tmp_path)
    script = 'for v in 1 1 2; do MODE=$v "$0" run -o data --affected --name v -- build/t n; done'
    lines = run("bash", "-c", script, PROGRAM, cwd=tmp_path).stderr.splitlines()
    assert [line.split()[1] for line in lines if " ran." in line] == ["1", "0", "1"]
