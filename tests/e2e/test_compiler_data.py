"""The native .gcno and .gcda reader against this machine's gcov and llvm-cov."""

import gzip
import random
import shutil
import struct

import gcov_oracle as oracle
import pytest
from support import DATA, need, run

EXACT = ("--system-headers", "--no-markers")
LIBRARY_USER = """
#include <algorithm>
#include <string>
#include <vector>
int main(int argc, char **argv) {
    std::vector<std::string> words(argv, argv + argc);
    words.push_back("abc");
    std::sort(words.begin(), words.end(), [](auto &a, auto &b) { return a.size() < b.size(); });
    return words.empty();
}
"""


def build(folder, compiler="gcc", level="-O0", cxx=False):
    """Builds and runs the test programs in FOLDER/build, from sources in FOLDER/src."""
    shutil.copytree(DATA / "programs", folder / "src", copy_function=shutil.copyfile)
    (folder / "src").chmod(0o755)
    out = folder / "build"
    out.mkdir()
    flags = ("--coverage", level, "-w")
    run(need(compiler), *flags, "-c", *(f"../src/{n}.c" for n in ("control", "other", "unrun")),
        cwd=out)
    run(compiler, *flags, "control.o", "other.o", "-o", "control", cwd=out)
    run("./control", cwd=out)
    if cxx:
        (folder / "src" / "library.cpp").write_text(LIBRARY_USER)
        for name in ("objects", "library") if compiler == "gcc" else ("objects",):
            driver = need({"gcc": "g++", "clang": "clang++"}[compiler])
            run(driver, *flags, "-c", f"../src/{name}.cpp", cwd=out)
            run(driver, *flags, f"{name}.o", "-o", name, cwd=out)
            run(f"./{name}", cwd=out)
    return out


def llvm_counts(out):
    tool = need("llvm-cov")
    notes = sorted(out.glob("*.gcno"))
    return oracle.from_llvm_text(run(tool, "gcov", "-b", "-c", "-t", n, cwd=out).stdout
                                 for n in notes)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("built"))


@pytest.fixture
def tree(built, tmp_path):
    """A copy of the notes and counters, free to damage."""
    return shutil.copytree(built, tmp_path / "build")


def lines_of(result, name):
    counts = oracle.from_tracefile(result.stdout, base_names=True)
    return {line: count for (file, line), count in counts.lines.items() if file == name}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_counts_equal_gcov(covlap, level):
    out = build(covlap.folder, "gcc", level, cxx=True)
    expected = oracle.from_gcov(out.glob("*.gcno"))
    assert len(expected.branches) > 100
    assert oracle.from_tracefile(covlap("merge", out, *EXACT).stdout).differences(expected) == []

    ours = covlap("merge", out)
    assert "SF:/usr/" not in ours.stdout and "system headers" not in ours.stderr
    for counts in vars(expected).values():
        for key in [key for key in counts if key[0].startswith("/usr/")]:
            del counts[key]
    assert oracle.from_tracefile(ours.stdout).differences(expected) == []


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_instances_with_equal_notes_each_count(covlap, level):
    """Some also have equal counters, some never run, and `inlined` lies outside their range."""
    covlap.write("a.cpp", """
        __attribute__((always_inline)) inline int inlined(int n) { return n > 1 ? n : 7; }
        template <int N> __attribute__((noinline)) int own(int n) {
            for (int i = 0; i < n; i++) n -= i % 2 ? 1 : 2;
            return n;
        }
        template <int N> __attribute__((noinline)) int other(int n) {
            return inlined(n);
        }
        template <int... N> int all(int n) {
            return ((N % 3 < n ? own<N>(N % 2 * 9 + n) + other<N>(N % 2 + n) : 0) + ...);
        }
        int main(int count, char **) { return all<2, 5, 0, 6, 3, 9, 12, 8>(count) == 0; }
    """)
    run(need("g++"), "--coverage", level, "-std=c++17", "-c", "a.cpp", cwd=covlap.folder)
    run("g++", "--coverage", "a.o", "-o", "a", cwd=covlap.folder)
    run("./a", cwd=covlap.folder)
    expected = oracle.from_gcov(covlap.folder.glob("*.gcno"))
    assert oracle.from_tracefile(covlap("merge", ".").stdout).differences(expected) == []
    covlap("gaps", ".", "--all")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_counts_equal_llvm_cov(covlap, level):
    out = build(covlap.folder, "clang", level, cxx=True)
    expected = llvm_counts(out)
    assert len(expected.branches) > 50
    result = covlap("merge", out, *EXACT)
    assert f"SF:{covlap.folder}/src/control.c\n" in result.stdout
    actual = oracle.from_tracefile(result.stdout, base_names=True)
    # It starts on line 0, and llvm-cov's text shows a function only above its first line.
    assert actual.functions.pop(("objects.cpp", "__cxx_global_var_init")) == 1
    assert actual.differences(expected) == []


def goto_maze(seed):
    """Functions of random jumps, many labels to a line."""
    chance = random.Random(seed)
    text = "static unsigned s = 1; static unsigned r(void) { return (s = s * 69069 + 1) >> 16; }\n"
    for function in range(40):
        labels = chance.randint(2, 9)
        text += f"void f{function}(int fuel) {{"
        for label in range(labels):
            a, b = chance.randrange(labels), chance.randrange(labels)
            text += f" l{label}: if (--fuel < 0) return; if (r() % 3) goto l{a};"
            text += f" if (r() % 4 == 0) goto l{b};" + chance.choice(["", "", "", "\n"])
        text += "}\n"
    return text + "int main(void) {" + "".join(f"f{n}(50); f{n}(9);" for n in range(40)) + "}\n"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_loops_within_a_line(covlap, compiler):
    covlap.write("maze.c", goto_maze(7))
    run(need(compiler), "--coverage", "-c", "maze.c", cwd=covlap.folder)
    run(compiler, "--coverage", "maze.o", cwd=covlap.folder)
    run("./a.out", cwd=covlap.folder)
    expected = (
        llvm_counts(covlap.folder) if compiler == "clang"
        else oracle.from_gcov([covlap.folder / "maze.gcda"], base_names=True)
    )
    ours = oracle.from_tracefile(covlap("merge", ".").stdout, base_names=True)
    assert ours.differences(expected) == []


def test_an_unrun_object_is_zeros_unless_skipped(covlap, built):
    assert set(lines_of(covlap("merge", built), "unrun.c").values()) == {0}
    assert "unrun.c" not in covlap("merge", built, "--skip-unrun").stdout


def test_a_build_that_never_ran_says_so(covlap, tree):
    assert "[never-ran]" not in covlap("summary", "build").stderr
    for data in tree.glob("*.gcda"):
        data.unlink()
    assert "[never-ran]" in covlap("summary", "build", "--strict").stderr


def test_a_filter_is_blamed_before_system_headers(covlap):
    out = build(covlap.folder, cxx=True)
    message = covlap("summary", out, "-q", "--include", "*/nope.c", status=1).stderr
    assert "(--include)" in message


def test_either_half_names_the_pair_once(covlap, built):
    whole = covlap("merge", built).stdout
    assert covlap("merge", built, built / "other.gcda", built / "other.gcno").stdout == whole
    assert (covlap("merge", built / "other.gcda").stdout
            == covlap("merge", built / "other.gcno").stdout)


def test_pairs_that_gcov_prefix_moved_apart(covlap, built, tree):
    together = covlap("merge", built)
    for data in tree.glob("*.gcda"):
        data.unlink()
    for prefix in ("one", "two"):
        run(built / "control", env={"GCOV_PREFIX": str(covlap.folder / prefix)})
    assert covlap("merge", "build", "--object-dir", "one").stdout == together.stdout
    assert covlap("merge", "build", "one").stdout == together.stdout
    moved = covlap("merge", "one", "--object-dir", "build")
    assert lines_of(moved, "control.c") == lines_of(together, "control.c")
    twice = lines_of(covlap("merge", "build", "one", "two"), "other.c")
    assert twice == {line: 2 * n for line, n in lines_of(together, "other.c").items()}
    assert "--notes" in covlap("merge", "one", status=1).stderr


def test_a_tracefile_in_a_build_tree_is_passed_over(covlap, tree):
    before = covlap("merge", "build").stdout
    covlap.write("build/coverage.info", before)
    covlap.write("build/manual.info", "This is a Texinfo manual.\n")
    after = covlap("merge", "build", "--strict")
    assert after.stdout == before
    assert "build/coverage.info" in after.stderr and "manual.info" not in after.stderr


def test_gzipped_pairs(covlap, tree):
    plain = covlap("merge", "build").stdout
    for path in list(tree.glob("*.gc??")):
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert covlap("merge", "build").stdout == plain


def patch(path, offset, data):
    content = bytearray(path.read_bytes())
    content[offset : offset + len(data)] = data
    path.write_bytes(content)


@pytest.mark.parametrize("what", ["stamp", "last checksum"])
def test_stale_counters_are_named_and_not_used(covlap, tree, what):
    data = tree / "control.gcda"
    last_function = data.read_bytes().rindex(struct.pack("<I", 0x01A10000)) - 4
    patch(data, 8 if what == "stamp" else last_function, b"\x01\x02\x03\x04")
    result = covlap("merge", "build")
    assert "build/control.gcda" in result.stderr and "another build" in result.stderr
    assert set(lines_of(result, "control.c").values()) == {0}
    assert max(lines_of(result, "other.c").values()) > 0
    covlap("merge", "build", "--strict", status=1)


@pytest.mark.parametrize("name", ["other.gcno", "other.gcda"])
def test_an_empty_half_does_not_stop_the_run(covlap, tree, name):
    (tree / name).write_bytes(b"")
    result = covlap("merge", "build")
    assert name in result.stderr and "empty" in result.stderr
    assert max(lines_of(result, "control.c").values()) > 0


@pytest.mark.parametrize("name", ["control.gcno", "control.gcda"])
def test_a_cut_file_is_refused_with_its_offset(covlap, tree, name):
    content = (tree / name).read_bytes()
    # Nothing shows a cut between the last function's LINES records.
    arcs_tag = struct.pack("<I", 0x01430000)
    between_arcs = [i for i in range(len(content)) if content.startswith(arcs_tag, i)]
    end = between_arcs[-1] if between_arcs else len(content) * 9 // 10
    # From the end, since the start of the notes names the folder.
    anywhere = [end - lost for lost in random.Random(1).sample(range(1, 400), 12)]
    for size in [5, 41, *between_arcs[:-40:9], *anywhere]:
        (tree / name).write_bytes(content[:size])
        assert f"{name}: byte " in covlap("merge", "build", status=1).stderr
    kept = covlap("merge", "build", "--keep-going")
    assert name in kept.stderr and "control.c" not in kept.stdout and "other.c" in kept.stdout


def test_an_unknown_version_is_named(covlap, tree):
    patch(tree / "other.gcno", 4, b"*13C")
    message = covlap("merge", "build", status=1).stderr
    assert "other.gcno" in message and "C31*" in message and "--gcov-tool" in message


def test_negative_counts_are_clamped_as_gcovs_are(covlap, tree):
    data = tree / "control.gcda"
    content = data.read_bytes()
    tag = struct.pack("<I", 0x01A10000)
    for at in [i for i in range(len(content)) if content.startswith(tag, i)]:
        if struct.unpack_from("<i", content, at + 4)[0] > 24:
            patch(data, at + 24, struct.pack("<q", 500))
    result = covlap("merge", data)
    assert "negative" in result.stderr
    assert oracle.from_tracefile(result.stdout).differences(oracle.from_gcov([data])) == []


def test_exception_arms_go_with_the_arm_they_leave_alone(covlap):
    covlap.write("a.cpp", "struct G { ~G() {} };\nbool f() { return true; }\n"
                          "bool (*p)() = f;\nint main() {\n  G g;\n  if (p())\n    return 0;\n}\n")
    run(need("g++"), "--coverage", "a.cpp", cwd=covlap.folder)
    run("./a.out", cwd=covlap.folder)
    shard = covlap("merge", ".", "--format", "lcov2").stdout
    assert "BRDA:6,0,0,1\nBRDA:6,e0,1,0\nBRDA:6,0,2,1\nBRDA:6,0,3,0\n" in shard
    direct = covlap("merge", ".", "--no-exception-branches").stdout
    assert [r for r in direct.split() if "BRDA:6," in r] == ["BRDA:6,0,2,1", "BRDA:6,0,3,0"]
    assert covlap("merge", "-", "--no-exception-branches", input=shard).stdout == direct


def test_a_marker_excludes_the_arm_that_leads_to_it(covlap):
    covlap.write("a.c", "int main(int n, char **v) {\n  if (n > 5)\n"
                        "    return 1; // GCOVR_EXCL_BR_SOURCE\n  return 0;\n}\n")
    run(need("gcc"), "--coverage", "a.c", cwd=covlap.folder)
    run("./a.out", cwd=covlap.folder)
    assert [r for r in covlap("merge", ".").stdout.split() if "BRDA" in r] == ["BRDA:2,0,1,1"]


def test_lcov_mode_marks_unevaluated_arms_as_lcov_does(covlap):
    # A block that ran mentions line 4, yet its count is that of the clean-up.
    covlap.write("a.cpp", "#include <string>\nstruct R { R(const std::string &) {} } *r;\n"
                          'int main() {\n  r = new R(\n    "a");\n}\n')
    run(need("g++"), "--coverage", "a.cpp", "-o", "a", cwd=covlap.folder)
    run("./a", cwd=covlap.folder)
    flags = ("-c", "-d", ".", "--include", "*a.cpp", "--rc", "lcov_branch_coverage=1")
    theirs, ours = run(need("lcov"), *flags, cwd=covlap.folder), covlap("lcov", *flags)
    arms = [sorted(row for row in result.stdout.split() if row.startswith("BRDA:4,"))
            for result in (theirs, ours)]
    assert arms[0] == arms[1] != []
