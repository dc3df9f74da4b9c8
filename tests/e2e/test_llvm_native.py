"""LLVM's profiles and programs, read without its tools, and judged by llvm-cov."""

import gzip
import json
import re
import shutil

import pytest

import llvm_oracle
from reports import files, functions, lines, merged
from support import DATA, need, run

RECORDED = DATA / "llvm"
VERSIONS = sorted(path.name for path in RECORDED.glob("*-*"))
INSTRUMENT = ("-fprofile-instr-generate", "-fcoverage-mapping")
NO_TOOLS = {"PATH": "/nonexistent"}


def unpack(covlap, version):
    """The arguments that read one compiler's recorded profiles."""
    covlap.write("paths", gzip.decompress((RECORDED / version / "paths.gz").read_bytes()))
    shutil.copytree(RECORDED / "src", covlap.folder / "src")
    return ("--binary", "paths", "--path-map", f"/src={covlap.folder}/src", "--root", "src")


def expected(version):
    # There is no llvm-cov 23 to be had. Its clang maps this program as 22 does.
    folder = RECORDED / version.replace("23", "22")
    return [gzip.open(folder / f"expected.{kind}.gz", "rt").read() for kind in ("info", "json")]


def assert_agrees(document, exports):
    ours, theirs = llvm_oracle.from_covlap(document), llvm_oracle.from_llvm_cov(*exports)
    assert theirs["lines"] and theirs["regions"]
    for kind in llvm_oracle.KINDS:
        assert not llvm_oracle.differences(ours, theirs, kind), kind


FORMS = [
    path
    for form in ("raw", "all.profdata", "expected.json.gz")
    for path in sorted(RECORDED.glob(f"*/{form}"))
]


@pytest.mark.parametrize("path", FORMS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_version_equals_llvm_cov(covlap, path):
    version = path.parent.name
    binary = unpack(covlap, version)[:2]
    shutil.rmtree(covlap.folder / "src")
    result = covlap("merge", path, *binary, "--format", "json", env=NO_TOOLS)
    assert_agrees(result.stdout, expected(version))


@pytest.mark.parametrize("version", [name for name in VERSIONS if name != "clang-23"])
def test_totals_equal_llvm_covs_summary(covlap, version):
    ours = merged(covlap, RECORDED / version / "raw", *unpack(covlap, version))["totals"]
    theirs = json.loads(expected(version)[1])["data"][0]["totals"]["branches"]
    assert ours["branches"] == {"hit": theirs["covered"], "found": theirs["count"]}


@pytest.mark.parametrize("flags", [("--tests",), ("--keep-going",), ("--jobs", "1")])
def test_totals_do_not_depend_on_how_inputs_are_read(covlap, flags):
    arguments = (RECORDED / "clang-22/raw", *unpack(covlap, "clang-22"))
    assert merged(covlap, *arguments, *flags)["totals"] == merged(covlap, *arguments)["totals"]


def test_regions_survive_covlaps_json_and_gate(covlap):
    arguments = (RECORDED / "clang-22/raw", *unpack(covlap, "clang-22"))
    covlap("merge", *arguments, "--format", "json", "-o", "all.json")
    assert merged(covlap, "all.json") == merged(covlap, *arguments)
    regions = llvm_oracle.from_llvm_cov(*expected("clang-22"))["regions"].values()
    total = covlap.tables("summary", "all.json")["total"][0]
    assert (total["regions_hit"], total["regions_found"]) == (sum(map(bool, regions)), len(regions))
    covlap("summary", "all.json", "--fail-under-regions", "50")
    covlap("summary", "all.json", "--fail-under-regions", "99", status=3)


def gaps_of(covlap, version):
    return covlap.tables("gaps", RECORDED / version / "raw", *unpack(covlap, version), "--all")


@pytest.mark.parametrize("version", ["clang-13", "clang-19", "clang-22"])
def test_gaps_of_c_are_exact(covlap, version):
    tables = gaps_of(covlap, version)
    assert not any(gap["inferred"] for gap in tables["gaps"])
    assert {(gap["line"], gap["condition"], gap["needs"]) for gap in tables["gaps"]} >= {
        (20, "n", "case 70"),
        (24, "n > 100", "true"),
        (38, "argv[0]", "false"),
        (41, "sum > 0", "false"),
        (43, "argc > 50", "true"),
    }
    assert (tables["causes"][0]["needs"], tables["causes"][0]["functions"]) == ("case 70", 1)


def test_a_label_reads_alike_in_text_and_on_the_page(covlap):
    inputs = (RECORDED / "clang-19" / "raw", *unpack(covlap, "clang-19"))
    assert "`n` never went to case 70 (" in covlap("gaps", *inputs).stdout
    covlap("report", *inputs, "-o", "site")
    assert "n</code> never went to case 70 (" in (covlap.folder / "site/gaps.html").read_text()


def test_gaps_of_rust_name_the_if_the_arm_and_the_question_mark(covlap):
    tables = gaps_of(covlap, "rustc-1.96")
    assert {(gap["line"], gap["condition"], gap["needs"]) for gap in tables["gaps"]} == {
        (7, None, None),
        (12, "text.parse()", "Err"),
        (19, "shape", "Shape::Square(side)"),
        (20, "shape", "Shape::Circle { radius }"),
        (31, "a > b", "false"),
        (40, "text.is_empty()", "true"),
        (44, "let Some(extra) = std::env::args().nth(7)", "true"),
    }
    top = tables["causes"][0]
    assert (top["function"], top["condition"], top["functions"]) == (
        "paths::main",
        "text.is_empty()",
        1,
    )


@pytest.mark.parametrize("version, unrun", [("clang-22", "n / 2"), ("rustc-1.96", "?")])
def test_pages_mark_the_unrun_part_of_a_line(covlap, version, unrun):
    covlap("report", RECORDED / version / "raw", *unpack(covlap, version), "-o", "site")
    pages = "".join(path.read_text() for path in (covlap.folder / "site").rglob("paths.[cr]*.html"))
    assert re.search(
        f'<li id="L\\d+" class="part">(?:(?!<li ).)*<mark>{re.escape(unrun)}</mark>', pages, re.S
    )


@pytest.mark.parametrize("name", ["raw/1.profraw", "all.profdata"])
def test_a_cut_profile_is_refused_with_its_name_and_offset(covlap, name):
    binary, whole = unpack(covlap, "clang-22"), (RECORDED / "clang-22" / name).read_bytes()
    for size in range(16, len(whole) - 120, 97):
        covlap.write("cut", whole[:size])
        assert re.search(r"cut: byte \d+", covlap("merge", "cut", *binary, status=1).stderr)


def test_an_unknown_version_goes_to_the_tools_and_says_so(covlap):
    newer = bytearray((RECORDED / "clang-22/raw/1.profraw").read_bytes())
    newer[8] = 99
    covlap.write("a.profraw", bytes(newer))
    result = covlap("merge", "a.profraw", *unpack(covlap, "clang-22"), status=1, env=NO_TOOLS)
    assert "version 99" in result.stderr and "llvm-profdata" in result.stderr


def build(folder, name, source, *flags):
    (folder / f"{name}.c").write_text(source)
    run(need("clang"), *INSTRUMENT, f"{name}.c", *flags, "-o", name, cwd=folder)


def execute(folder, name, *arguments, profile="%m.profraw"):
    run(f"./{name}", *arguments, cwd=folder, status=None, env={"LLVM_PROFILE_FILE": profile})


LIBRARY = "int twice(int n) {\n    return n > 1 ? 2 * n : 0;\n}\n"
MAIN = "int twice(int);\nint main(int argc, char **argv) {\n    return twice(argc);\n}\n"


@pytest.fixture
def built(covlap):
    """A program and its shared library."""
    build(covlap.folder, "libtwice.so", LIBRARY, "-shared", "-fPIC")
    build(covlap.folder, "one", MAIN, "-L.", "-ltwice", "-Wl,-rpath,$ORIGIN")
    return covlap.folder


@pytest.mark.parametrize("pattern", ["%m.profraw", "%p.profraw"])
@pytest.mark.parametrize("flags", [(), ("--llvm-cov", "llvm-cov")])
def test_a_folder_is_all_that_it_takes(covlap, built, pattern, flags):
    for arguments in (), ("a",), ("a", "b"):
        execute(built, "one", *arguments, profile=pattern)
    (built / "link").symlink_to("one")
    run("clang", *INSTRUMENT, "-c", "one.c", cwd=built)
    scratch = built / ".scratch"
    scratch.mkdir()
    need("llvm-cov"), need("llvm-profdata")
    result = covlap(
        "merge",
        ".",
        *flags,
        "--format",
        "json",
        env={"TMPDIR": str(scratch), **({} if flags else NO_TOOLS)},
    )
    assert result.stderr == "" and not list(scratch.iterdir())
    programs = [built / "one", built / "libtwice.so"]
    profiles = list(built.glob("*.profraw"))
    assert_agrees(result.stdout, llvm_oracle.exports("llvm-{}", programs, profiles, scratch))


def test_mains_stay_apart_and_a_program_that_never_ran_is_zeros(covlap, built):
    for name in "two", "idle":
        build(built, name, MAIN, "-L.", "-ltwice", "-Wl,-rpath,$ORIGIN")
    for name in "one", "two", "two":
        execute(built, name, profile="%p.profraw")
    found = files(covlap, ".")
    assert [functions(found[f"{name}.c"])["main"][1] for name in ("one", "two", "idle")] == [
        1,
        2,
        0,
    ]
    assert lines(found["libtwice.so.c"])[1] == 3


def test_a_gzipped_profile(covlap, built):
    execute(built, "one", profile="a.profraw")
    covlap.write("a.gz", gzip.compress((built / "a.profraw").read_bytes()))
    assert merged(covlap, "a.gz", "--binary", ".") == merged(covlap, ".")


def test_profiles_without_their_program_are_named(covlap, built):
    build(built, "gone", "int main(void) {}")
    execute(built, "gone", profile="gone.profraw")
    execute(built, "one")
    (built / "gone").unlink()
    said = covlap("merge", ".").stderr
    assert "gone.profraw" in said and "not found" in said and "another build" not in said


def test_a_profile_of_another_build_is_not_used(covlap):
    source = (RECORDED / "src/paths.c").read_text()
    shutil.copy(RECORDED / "src/paths.h", covlap.folder)
    build(covlap.folder, "paths", source)
    execute(covlap.folder, "paths")
    build(covlap.folder, "paths", source.replace("n++;", "while (n) n--;"))
    result = covlap("merge", ".")
    assert "another build" in result.stderr and not re.search(r"\nDA:\d+,[1-9]", result.stdout)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (("--llvm-cov", "absent-cov"), "--llvm-cov"),
        (("--llvm-profdata", "absent-profdata"), "--llvm-profdata"),
        (("--binary", "one.c"), "one.c"),
    ],
)
def test_failures_name_the_tool(covlap, built, arguments, cause):
    need("llvm-cov"), need("llvm-profdata")
    execute(built, "one")
    assert cause in covlap("merge", ".", *arguments, status=1).stderr
