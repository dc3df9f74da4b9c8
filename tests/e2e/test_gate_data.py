"""A gate fails when data that it depends on is stale, cut short or missing."""

import random
import re
import shutil

import pytest

from change_support import Project, git
from support import Covlap, need, run

FILES = {
    "m.c": "volatile int s;\nint z(int);\nint main(void) {\n  s = 1;\n  return z(0);\n}\n",
    "z.c": "int z(int x) {\n  if (x)\n    return 1;\n  return 0;\n}\n",
}
PATCH_GATES = ["--fail-under-patch=100", "--fail-under-patch-branches=100"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_an_edit_that_was_never_compiled(covlap, compiler):
    project = Project(covlap, FILES, compiler)
    project.test()
    project.edit("m.c", "s = 1", "s = 2")
    project.touch("m.c", 60)
    for gate in PATCH_GATES:
        assert "edited after they were compiled: m.c" in project.summary(gate, status=3)
    project.summary(*PATCH_GATES, "--allow=patch-not-built")
    assert "[newer-source]" in covlap("summary", "build", "--fail-under-lines=50").stderr
    project.touch("z.c", 60)  # as after a checkout
    project.summary(*PATCH_GATES)


def test_a_generated_source_says_nothing_about_a_checkout(covlap):
    project = Project(covlap, {**FILES, "gen/.gitignore": "*.c\n", "gen/g.c": "void g(void) {}\n"})
    project.edit("m.c", "s = 1", "s = 2")
    project.test("m.c", "z.c", "gen/g.c")
    for name in FILES:
        project.touch(name, 60)
    project.summary(*PATCH_GATES)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_stored_tests_tell_an_edit_from_a_touch(covlap, compiler):
    project = Project(covlap, FILES, compiler)
    project.edit("m.c", "s = 1", "s = 2")
    project.touch("m.c", -90)
    project.touch("z.c", -90)
    project.build()
    for path in (covlap.folder / "build").iterdir():
        project.touch(path, -60)
    gate = ["summary", "coverage-data", "--since=HEAD", "--allow=unknown-objects", *PATCH_GATES]
    covlap("run", "--", "build/t")
    project.touch("m.c", 60)
    covlap(*gate)
    shutil.rmtree(covlap.folder / "coverage-data")
    project.edit("m.c", "s = 2", "s = 3")
    project.touch("m.c", -30)
    covlap("run", "--", "build/t")
    assert "m.c" in covlap(*gate, status=3).stderr


@pytest.mark.parametrize(("name", "text", "fails"), [
    ("new.c", "int f(int x) {\n  return x;\n}\n", True),
    ("new.c", "int f(x)\nint x;\n{\n  return x;\n}\n", True),
    ("new.cppm", "export module m;\nexport auto f() -> int {\n  g();\n}\n", True),
    ("new.h", "struct S {\n  S() : a{1}, b{2} { go(); }\n};\n", True),
    ("new.h", "template <class T> struct S {\n  T get() const & { return t; }\n};\n", True),
    ("new.h", "struct S *make(int n) {\n  return 0;\n}\n", True),
    ("new.h", "int f(int);\nstruct __attribute__((packed)) S { int a; };\n", False),
    ("new.h", "enum { A = F(1) };\n", False),
    ("new.h", "class EXPORT(x) S : B<sizeof(int)> {\n  void f() const;\n  S() {}\n};\n", False),
    ("new.h", 'extern "C" {\nBEGIN(x) namespace n {\nint f();\n}\n}\n#define F(x) { x; }\n', False),
    ("new.c", "int table[N(2)] = {1, 2};\nstruct p q = (struct p){1, 2};\n", False),
    ("new.c", "#if 0\nint f(void) { return 1; }\n#endif\n", False),
    ("tests/t.c", "int f(void) {\n  return 1;\n}\n", False),
    ("tool.py", "print(1)\n", False),
])
def test_statements_in_a_source_without_data(covlap, name, text, fails):
    covlap.write("a.info", "SF:z.c\nBRDA:2,0,0,1\nDA:1,1\nend_of_record\n")
    Project(covlap, FILES).write({name: text})
    git(covlap.folder, "add", name)
    command = ["summary", "a.info", "--since=HEAD"]
    for gate in PATCH_GATES:
        assert (name in covlap(*command, gate, status=3 * fails).stderr) == fails
    covlap(*command, *PATCH_GATES, "--exclude", name)
    covlap(*command, *PATCH_GATES, "--allow=patch-unmeasured")


def test_untracked_files(covlap):
    project = Project(covlap, FILES)
    function = "int g(void) {\n  return 1;\n}\n"
    project.write({"m": function, "c": function, "out/CMakeCache.txt": "", "out/a/g.c": function})
    project.test("m.c", "z.c", "out/a/g.c")
    project.summary("--fail-on-unmeasured", *PATCH_GATES)
    project.write({"new.c": function})
    project.summary(*PATCH_GATES)
    project.test()
    assert "unknown to git" in project.summary(*PATCH_GATES, status=3)


def test_since_the_empty_tree(covlap):
    Project(covlap, FILES).test()
    empty = git(covlap.folder, "hash-object", "-t", "tree", "/dev/null").decode().strip()
    tables = covlap.tables("summary", "build", "--since", empty)
    assert tables["patch"][0]["lines_found"] == tables["total"][0]["lines_found"]


@pytest.mark.parametrize("form", ["lcov2", "json"])
def test_a_stale_baseline_fails_only_the_gates_that_read_it(covlap, form):
    project = Project(covlap, FILES)
    project.test()
    shutil.copytree(covlap.folder / "build", covlap.folder / "old")
    project.test()
    stale = bytearray((covlap.folder / "old/t-z.gcda").read_bytes())
    stale[8] ^= 1
    covlap.write("old/t-z.gcda", bytes(stale))
    covlap("merge", "old", "--format", form, "-o", "old.info")
    for baseline, notice in {"old": "stale-counters", "old.info": "incomplete-input"}.items():
        options = ["--baseline", baseline]
        project.summary(*options, "--fail-under-lines=50", *PATCH_GATES)
        assert "in the baseline" in project.summary(*options, "--fail-on-lost", status=3)
        project.summary(*options, "--fail-on-lost", "--allow", notice)
    capture = ["lcov", "-c", "-d", "old", "-o", "x.info", "--fail-under-lines", "1"]
    covlap(*capture, status=1)
    covlap(*capture, "--ignore-errors", "stale-counters")


GATES = [
    "--fail-under-lines=100", "--fail-under-functions=100", "--fail-under-branches=100",
    "--fail-under-file=100", "--fail-under-path=p*=100", *PATCH_GATES, "--fail-on-lost",
    "--fail-on-lost-branches",
]


def part(number, added=""):
    return (
        f"volatile int v{number};\nvoid p{number}(int x) {{\n  if (x)\n    v{number}++;\n}}\n"
        f"void q{number}(int x) {{\n  v{number} += x;\n{added}}}\n"
    )


@pytest.fixture(scope="module", params=["gcc", "clang", "tracefiles", "stored"])
def failing(request, tmp_path_factory):
    """Three parts. Only the second has uncovered code: some is new, and some was covered."""
    covlap = Covlap(tmp_path_factory.mktemp("gates"))
    calls = "".join(f"  p{n}(0);\n  p{n}(1);\n  q{n}(0);\n" for n in range(3))
    heads = "".join(f"void p{n}(int), q{n}(int);\n" for n in range(3))
    files = {f"p{n}.c": part(n) for n in range(3)}
    files["main.c"] = f"{heads}int main(void) {{\n{calls}}}\n"
    project = Project(covlap, files, "clang" if request.param == "clang" else "gcc")

    def measure(folder):
        project.test()
        if request.param == "stored":
            covlap("run", "-o", folder, "--", "build/t")
        elif request.param == "tracefiles":
            (covlap.folder / folder).mkdir()
            for name in files:
                covlap("merge", "build", "--include", name, "-o", f"{folder}/{name}.info")
        else:
            shutil.copytree(covlap.folder / "build", covlap.folder / folder)

    for name in files:
        project.touch(name, -90)
    measure("old")
    for path in (covlap.folder / "old").rglob("*"):
        project.touch(path, -60)
    project.write({"p1.c": part(1, "  if (x)\n    v1--;\n") + "void r(void) { v1++; }\n"})
    project.edit("main.c", "  p1(1);\n", "")
    measure("new")
    shutil.rmtree(covlap.folder / "build")
    return covlap


def damage(generator, path, older):
    """Removes, cuts or outdates a file. Cuts count from its end: its start names the folder."""
    data = path.read_bytes()
    way = generator.choice(["remove", "cut", "cut", "empty", *["outdate"] * older.is_file()])
    if way == "remove":
        path.unlink()
    elif way == "outdate":
        shutil.copy2(older, path)
    else:
        lost = generator.randint(1, generator.choice([40, 200, 800]))
        path.write_bytes(data[:-lost] if way == "cut" else b"")
    return f"{way} {path}"


@pytest.mark.parametrize("seed", range(25))
def test_damage_never_makes_a_failing_gate_pass(failing, seed, tmp_path):
    generator = random.Random(seed)
    for side in ("old", "new"):
        shutil.copytree(failing.folder / side, tmp_path / side)
    command = ["summary", tmp_path / "new", "--baseline", tmp_path / "old", "--since=HEAD"]
    command += ["--allow=unknown-objects", *["--keep-going"] * (seed % 2)]
    files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    steps = [
        damage(generator, path, failing.folder / "old" / path.relative_to(tmp_path).as_posix()[4:])
        for path in generator.sample(files, min(seed, generator.choice([1, 1, 2])))
    ]
    result = failing(*command, *GATES, status=None)
    assert result.returncode in (1, 3), steps
    if result.returncode == 3:
        named = " ".join(re.findall(r"gate failed: ([^:]*)", result.stderr))
        passed = {gate.split("=")[0] for gate in GATES} - set(re.findall(r"--[\w-]+", named))
        # Notes without counters are also what a source looks like before its first test.
        if "[no-baseline-hits]" in result.stderr and any(step.endswith("gcda") for step in steps):
            passed -= {"--fail-on-lost", "--fail-on-lost-branches"}
        assert not passed, (passed, steps)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_notes_that_end_before_the_lines_of_their_last_function(covlap, compiler):
    covlap.write("z.c", FILES["z.c"])
    run(need(compiler), "--coverage", "-c", "z.c", cwd=covlap.folder)
    notes = (covlap.folder / "z.gcno").read_bytes()
    covlap.write("z.gcno", notes[: notes.index((0x01450000).to_bytes(4, "little"))])
    assert "ends in the middle" in covlap("summary", ".", status=1).stderr


def test_tests_stored_without_their_build_fail_only_the_gates_on_totals(covlap):
    project = Project(covlap, FILES)
    project.build()
    covlap("run", "--", "build/t")
    covlap("summary", "coverage-data", "--since=HEAD", *PATCH_GATES)
    command = ["summary", "coverage-data", "--fail-under-lines=1"]
    assert "--allow unknown-objects" in covlap(*command, status=3).stderr
    covlap(*command, "--notes=build")


def test_llvm_counters_without_their_program_beside_other_coverage(covlap):
    Project(covlap, FILES, "clang").test()
    covlap.write("a.info", "SF:z.c\nDA:1,1\nend_of_record\n")
    command = ["summary", "a.info", "build/t.profraw", "--fail-under-lines=1"]
    assert "--allow unused-llvm-counters" in covlap(*command, status=3).stderr
