"""Which of a build's LLVM code counts, and whose counts it gets."""

import json
import os

import pytest

from reports import files, functions, lines, merged
from support import DATA, PROGRAM, need, run

INSTRUMENT = ("-fprofile-instr-generate", "-fcoverage-mapping")
MAIN = "int part(int);\nint main(int argc, char **argv) {\n  return part(argc);\n}\n"
PART = "int part(int n) {\n  return n - 1;\n}\n"


def clang(covlap, *arguments, compiler="clang"):
    (covlap.folder / "build").mkdir(exist_ok=True)
    run(need(compiler), *INSTRUMENT, "-Wl,--build-id", *arguments, cwd=covlap.folder)


def execute(covlap, program, *arguments):
    profile = {"LLVM_PROFILE_FILE": f"build/{program}.profraw"}
    run(f"build/{program}", *arguments, cwd=covlap.folder, status=None, env=profile)


def index(covlap, tool="llvm-profdata", *options):
    """Replaces the raw profiles with a merged one."""
    raw = list(covlap.folder.glob("build/*.profraw"))
    run(need(tool), "merge", *options, *raw, "-o", "build/all.profdata", cwd=covlap.folder)
    for path in raw:
        path.unlink()


def age(covlap, *names):
    for name in names:
        os.utime(covlap.folder / name, (1e9, 1e9))


@pytest.fixture
def project(covlap):
    covlap.write("src/part.c", PART)
    covlap.write("src/test.c", MAIN)
    clang(covlap, "src/part.c", "src/test.c", "-o", "build/test")
    return covlap


@pytest.mark.parametrize("merge", [False, True])
def test_a_program_in_a_sibling_folder_counts_as_zeros(project, merge):
    project.write("tools/tool.c", "int main(int n, char **v) {\n  return n ? 1 : 2;\n}\n")
    clang(project, "tools/tool.c", "-o", "build/tool")
    execute(project, "test")
    if merge:
        index(project)
    assert lines(files(project, "build")["tool.c"]) == {1: 0, 2: 0, 3: 0}
    assert project("merge", "build").stderr == ""
    assert "tool.c" not in files(project, "build", "--skip-unrun")


@pytest.mark.parametrize("kept", ["object", "archive", "both"])
def test_code_that_nothing_linked_counts_as_zeros(project, kept):
    project.write("src/spare.c", PART.replace("part", "spare") + PART.replace("part", "other"))
    for name in "part", "spare":
        clang(project, "-c", f"src/{name}.c", "-o", f"build/{name}.o")
    if kept != "object":
        run("ar", "rcs", "libparts.a", "part.o", "spare.o", cwd=project.folder / "build")
    if kept == "archive":
        for path in project.folder.glob("build/*.o"):
            path.unlink()
    execute(project, "test")
    found = files(project, "build")
    assert functions(found["spare.c"]) == {"spare": (1, 0), "other": (4, 0)}
    assert lines(found["part.c"]) == {1: 1, 2: 1, 3: 1}
    assert "spare.c" not in files(project, "build", "--skip-unrun")


@pytest.mark.parametrize("merge", [False, True])
@pytest.mark.parametrize("ran", [False, True])
def test_an_old_program_adds_no_lines(project, ran, merge):
    project.write("src/part.c", "\n" * 10 + PART + PART.replace("part", "removed"))
    project.write("src/deleted.c", MAIN.replace("argc)", "argc ? 1 : 2)"))
    clang(project, "src/part.c", "src/deleted.c", "-o", "build/old")
    if ran:
        execute(project, "old")
    (project.folder / "src/deleted.c").unlink()
    project.write("src/part.c", PART.replace("n - 1", "n ? n - 1 : 0"))
    age(project, "build/old")
    clang(project, "src/part.c", "src/test.c", "-o", "build/test")
    execute(project, "test")
    if merge:
        index(project)
    found = files(project, "build")
    assert lines(found["part.c"]) == {1: 1, 2: 1, 3: 1}
    assert "deleted.c" not in found
    project("summary", "build", "--fail-under-lines", "1", status=3 if ran else 0)


WIDTH = """int part(int n) {
  int w;
#ifdef WIDE
  w = 64;
#else
  w = 32;
#endif
  return w;
}
"""


@pytest.mark.parametrize("source", [WIDTH, WIDTH.replace("w = 64;", "w = n ? 64 : 0;")])
def test_variants_keep_their_own_counts(covlap, source):
    covlap.write("part.c", source)
    covlap.write("main.c", MAIN.replace("  return", "  while (--argc) part(1);\n  return"))
    for name in "NARROW", "WIDE":
        clang(covlap, f"-D{name}", "part.c", "main.c", "-o", f"build/{name}")

    def counts(*options):
        return [lines(files(covlap, "build", *options)["part.c"])[line] for line in (4, 6, 8)]

    execute(covlap, "WIDE", "a", "b")
    assert counts() == [3, 0, 3]
    execute(covlap, "NARROW")
    assert counts() == counts("--tests") == [3, 1, 4]
    assert functions(files(covlap, "build")["part.c"]) == {"part": (1, 4)}
    index(covlap)
    result = covlap("summary", "build", "--fail-under-lines", "1", status=None)
    assert ("[shared-counters]" in result.stderr) == (source == WIDTH) == (result.returncode == 3)


def test_a_macro_adds_up_its_uses_in_all_variants(covlap):
    """As in llvm-cov, its line has the largest of its regions' sums: 10 + 1 tests of one loop."""
    loops = "#define LOOPS(a, b) for (int i = 0; i < a; i++); for (int i = 0; i < b; i++);\n"
    covlap.write("loops.h", loops)
    body = "#ifdef WIDE\n  LOOPS(9, 0)\n#else\n  LOOPS(0, 9)\n#endif\n  return 0;\n"
    covlap.write("part.c", f'#include "loops.h"\nint main(void) {{\n{body}}}\n')
    for name in "NARROW", "WIDE":
        clang(covlap, f"-D{name}", "part.c", "-o", f"build/{name}")
        execute(covlap, name)
    assert lines(files(covlap, "build")["loops.h"]) == {1: 11}


def test_a_merged_profile_cannot_vouch_for_two_mains(project):
    project.write("src/tool.c", MAIN)
    clang(project, "src/part.c", "src/tool.c", "-o", "build/tool")
    execute(project, "test")
    index(project)
    said = project("summary", "build", "--fail-under-lines=1", status=3).stderr
    assert "[shared-counters]" in said


def test_a_function_that_changed_since_a_merged_profile_stays_and_is_named(project):
    execute(project, "test")
    index(project)
    project.write("src/part.c", PART.replace("n - 1", "n ? n - 1 : 0"))
    clang(project, "src/part.c", "src/test.c", "-o", "build/test")
    assert lines(files(project, "build")["part.c"]) == {1: 0, 2: 0, 3: 0}
    said = project("summary", "build", "--fail-under-lines", "1", status=3).stderr
    assert "[profile-of-another-build]" in said


@pytest.mark.parametrize("name", ["raw/1.profraw", "all.profdata"])
@pytest.mark.parametrize("version", ["clang-13", "clang-23"])
def test_a_profile_that_ends_in_zeros_is_malformed(covlap, version, name):
    whole = (DATA / "llvm" / version / name).read_bytes()
    for kept in 16, 100, len(whole) // 2, len(whole) * 3 // 4, len(whole.rstrip(b"\0")) - 12:
        covlap.write("a.prof", whole[:kept].ljust(len(whole), b"\0"))
        assert "a.prof: byte" in covlap("overlap", "a.prof", "a.prof", status=1).stderr, kept


def test_a_second_profile_that_is_all_zeros_is_malformed(covlap):
    whole = (DATA / "llvm/clang-22/raw/1.profraw").read_bytes()
    covlap.write("a.profraw", whole + bytes(len(whole)))
    assert "zeros" in covlap("overlap", "a.profraw", "a.profraw", status=1).stderr


@pytest.mark.parametrize(
    "folder",
    ["registry/src/mirror-1949cf8c6b5b557f/dep-1.0.0", "git/checkouts/dep-0123456789abcdef/1"],
)
def test_dependencies_are_left_out_under_any_cargo_home(covlap, folder):
    covlap.write(f"cache/{folder}/dep.c", PART)
    covlap.write("registry/src/own-module/test.c", MAIN)
    clang(covlap, f"cache/{folder}/dep.c", "registry/src/own-module/test.c", "-o", "build/test")
    execute(covlap, "test")
    assert list(files(covlap, "build")) == ["test.c"]


HEADER = """static inline int twice(int n) { return 2 * n; }
static inline int idle(int n) { return n; }
#ifdef SMALL
static inline int size(void) { return 1; }
#else
static inline int size(void) { return 2; }
#endif
"""


@pytest.mark.parametrize("compiler", ["clang", "clang-22"])
@pytest.mark.parametrize("suffix", ["c", "cc"])
def test_a_headers_static_function_is_one(covlap, compiler, suffix):
    covlap.write("h.h", HEADER)
    units = {
        "a": '#define SMALL\n#include "h.h"\nint part(int n) { return size(); }\n',
        "b": '#include "h.h"\nint more(int n) { return twice(n); }\n',
        "c": '#include "h.h"\nint part(int), more(int);\n'
        "int main(void) { return twice(more(part(0))) - 4; }\n",
    }
    for name, text in units.items():
        covlap.write(f"{name}.{suffix}", text)
    clang(covlap, *(f"{name}.{suffix}" for name in units), "-o", "build/t", compiler=compiler)
    execute(covlap, "t")
    covlap("run", "--name", "t", "-o", "data", "build/t")
    index(covlap, compiler.replace("clang", "llvm-profdata"))
    export = (need(compiler.replace("clang", "llvm-cov")), "export", "-format=lcov", "build/t")
    tracefile = run(*export, "-instr-profile=build/all.profdata", cwd=covlap.folder).stdout
    assert "FNF:4\nFNH:2\n" in tracefile
    covlap.write("llvm.info", tracefile)
    for source in ("build",), ("llvm.info",), ("data", "--tests"):
        found = functions(files(covlap, *source)["h.h"])
        assert sorted(found.values()) == [(1, 2), (2, 0), (4, 1), (6, 0)]
    tables = json.loads(covlap("summary", "data", "--by", "test", "--format", "json").stdout)
    assert [row["functions_hit"] for row in tables["tests"]] == [5]


DECISIONS = """#define CHECK(x) if (!(x)) return 1
static int same(int n) { return n; }
static int check(int a, int b, int c, int d) {
  CHECK(%s);
  return 0;
}
int main(int argc, char **argv) {
  for (int i = 0; i < 16; i += argc)
    check(i & 1, i & 2, i & 4, i & 8);
}
"""


@pytest.mark.parametrize(
    "condition", ["(a && b) == (c || d)", "same(a || b) == same(a && c && d)"]
)
@pytest.mark.parametrize("arguments", [(), ("even",)])
def test_decisions_in_a_macros_argument_count_as_outside_one(covlap, condition, arguments):
    found = []
    for source in DECISIONS, DECISIONS.replace("CHECK(%s)", "if (!(%s)) return 1"):
        covlap.write("a.c", source % condition)
        clang(covlap, "-fcoverage-mcdc", "a.c", "-o", "build/a", compiler="clang-22")
        execute(covlap, "a", *arguments)
        terms = [item for item in files(covlap, "build")["a.c"]["conditions"] if item["sense"]]
        found.append((len(terms), sum(item["hits"] > 0 for item in terms)))
    assert found[0] == found[1] and found[0][0] >= 4
    assert (found[0][0] == found[0][1]) == (not arguments)


def test_single_byte_counters_say_what_ran(covlap):
    covlap.write("a.c", "int main(int n, char **v) {\n  if (n > 1)\n    n++;\n  return 0;\n}\n")
    mode = ("-mllvm", "-enable-single-byte-coverage")
    clang(covlap, *mode, "a.c", "-o", "build/a", compiler="clang-22")
    execute(covlap, "a")
    covlap("run", "-o", "data", "build/a")
    expected = {1: 1, 2: 1, 3: 0, 4: 1, 5: 1}
    assert lines(files(covlap, "data")["a.c"]) == lines(files(covlap, "build")["a.c"]) == expected
    index(covlap, "llvm-profdata-22")
    assert lines(files(covlap, "build", env={"PATH": "/nonexistent"})["a.c"]) == expected


def test_binary_correlation_is_refused_raw_and_read_merged(covlap):
    covlap.write("a.c", "int main(int n, char **v) {\n  return n > 1 ? 1 : 0;\n}\n")
    mode = ("-mllvm", "-profile-correlate=binary")
    clang(covlap, *mode, "a.c", "-o", "build/a", compiler="clang-22")
    execute(covlap, "a")
    assert "-profile-correlate" in covlap("summary", "build", status=1).stderr
    assert "-profile-correlate" in covlap("run", "-o", "data", "build/a").stderr
    index(covlap, "llvm-profdata-22", "--binary-file=build/a")
    totals = merged(covlap, "build")["totals"]
    assert (totals["functions"]["hit"], totals["branches"]["found"]) == (1, 2)


CRATE = {
    "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "%s"\n'
    '[dependencies]\nseven = { path = "seven" }\n',
    "seven/Cargo.toml": '[package]\nname = "seven"\nversion = "0.1.0"\nedition = "%s"\n'
    "[lib]\nproc-macro = true\n",
    "seven/src/lib.rs": "use proc_macro::TokenStream as T;\n#[proc_macro]\n"
    'pub fn seven(_: T) -> T { "7".parse().unwrap() }\n',
    "build.rs": "fn main() {}\n",
    "src/lib.rs": """/// ```
/// assert_eq!(m::same(1u8), 1);
/// ```
pub fn same<T>(x: T) -> T {
    x
}
pub fn used<T>(_: T) -> u8 { seven::seven!() } pub fn idle<T>(_: T) {}
""",
    "tests/t.rs": "#[test]\nfn t() { m::used(1u8); }\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["2021", "2024"])
def test_only_a_crates_own_functions_count(covlap, edition):
    for name, text in CRATE.items():
        covlap.write(name, text.replace("%s", edition))
    runner = f"target.'cfg(all())'.runner=['{PROGRAM}', 'run', '-o', '{covlap.folder}/data', '--']"
    flags = dict.fromkeys(("RUSTFLAGS", "RUSTDOCFLAGS"), "-C instrument-coverage")
    run(need("cargo"), "test", "--offline", "--config", runner, cwd=covlap.folder, env=flags)
    rows = covlap.tables("summary", "data", "--binary", "target", "--by", "function")["functions"]
    assert {row["name"]: row["hits"] for row in rows} == {
        "m::same::<u8>": 1,
        "m::used::<u8>": 1,
        "m::idle::<_>": 0,
        "t::t": 1,
    }
    assert set(lines(files(covlap, "data", "--binary", "target")["lib.rs"])) == {4, 5, 6, 7}


@pytest.mark.slow
def test_an_earlier_build_of_a_crate_adds_no_lines(covlap):
    env = {"RUSTFLAGS": "-C instrument-coverage", "LLVM_PROFILE_FILE": "target/%p.profraw"}
    sources = {"1.0.0": "#[test]\nfn old() {}\n", "2.0.0": "\n\n#[test]\nfn new() {}\n"}
    for version, text in sources.items():
        age(covlap, *covlap.folder.glob("target/debug/deps/*"))
        covlap.write("Cargo.toml", f'[package]\nname = "m"\nversion = "{version}"\n')
        covlap.write("src/lib.rs", text)
        run(need("cargo"), "test", "--offline", "--lib", cwd=covlap.folder, env=env)
    assert lines(files(covlap, "target")["lib.rs"]) == {4: 1}
    assert "[old-program]" in covlap("summary", "target", "--fail-under-lines=1", status=3).stderr


def test_a_projects_own_function_in_namespace_std_has_its_name(covlap):
    source = """namespace std {
template <class T> struct hash;
template <> struct hash<struct Key> { int operator()() const { return 0; } };
}
int main() { return std::hash<std::Key>()(); }
"""
    clang(covlap, covlap.write("src/key.cpp", source), "-o", "build/key")
    execute(covlap, "key")
    found = functions(files(covlap, "build")["key.cpp"])
    assert found == {"_ZNKSt4hashISt3KeyEclEv": (3, 1), "main": (5, 1)}
