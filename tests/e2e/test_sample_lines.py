"""Samples on source lines, in recordings of the sample, judged by perf and llvm-addr2line."""

import random
import re
import shutil
from collections import Counter

import pytest

import perf_data
from fresh_recordings import record_with_perf
from support import TOP, Covlap, need, run

OPTIMISED = "CXXFLAGS=-O2 -g -fno-omit-frame-pointer"
MEASURED = "CXXFLAGS=--coverage -O0 -fprofile-update=atomic"
PROGRAM = "fast/scheduler_bench"


def record(folder, *arguments):
    record_with_perf(folder, "-N", "-e", "cpu-clock:u", "-c", "100000", "-g", *arguments)


def instructions(program):
    """The address of each, without stubs and the padding between functions."""
    symbols = (row.split() for row in run("nm", "-S", program).stdout.splitlines())
    extents = [(int(row[0], 16), int(row[1], 16)) for row in symbols if len(row) == 4]
    inside = {at for start, size in extents for at in range(start, start + size)}
    listing = run(need("objdump"), "-d", "--no-show-raw-insn", program).stdout
    return sorted({int(at, 16) for at in re.findall(r"^ +(\w+):\t", listing, re.M)} & inside)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The sample, with coverage at -O0 in `tested`. Its recording is at -O2, and has one sample
    at each instruction; `periods` tells them apart."""
    covlap = Covlap(tmp_path_factory.mktemp("sample"))
    folder, chance = covlap.folder, random.Random(1)
    ignored = shutil.ignore_patterns("build")
    shutil.copytree(TOP / "samples/scheduler", folder, ignore=ignored, dirs_exist_ok=True)
    run(need("make"), "-j2", "BUILD=fast", OPTIMISED, PROGRAM, cwd=folder)
    run("make", "-j2", "BUILD=tested", MEASURED, "check", cwd=folder)
    covlap.periods = {at: chance.randrange(1, 1 << 30) for at in instructions(folder / PROGRAM)}
    covlap.write("perf.data", perf_data.recording_of_file(folder / PROGRAM, covlap.periods))
    script = run(need("perf"), "script", "-i", "perf.data", "--no-inline", cwd=folder)
    covlap.write("text", script.stdout)
    return covlap


def own_lines(covlap, *inputs):
    rows = covlap.tables("profile", "--view", "lines", *inputs)["lines"]
    return {
        (row["file"], row["line"]): row["self"]
        for row in rows
        if row["self"] and re.match("src/|bench/", row["file"])
    }


@pytest.mark.parametrize("name", ["perf.data", "text"])
def test_lines_equal_llvm_addr2lines(sample, name):
    """Not binutils' addr2line: with DWARF 5, its version 2.40 names the unit's own file where a
    function starts with code from a header."""
    addresses = "\n".join(map(hex, sample.periods))
    places = run(need("llvm-addr2line"), "-e", sample.folder / PROGRAM, input=addresses).stdout
    expected = Counter()
    for period, place in zip(sample.periods.values(), places.splitlines(), strict=True):
        if match := re.match(rf"{re.escape(str(sample.folder))}/(\S+):([1-9]\d*)", place):
            expected[match[1], int(match[2])] += period
    assert len(expected) > 100 and own_lines(sample, name) == expected


def test_every_row_has_perf_reports_share_and_links_to_its_own_definition(sample):
    report = run(
        *"perf report -i perf.data --no-children --no-inline --no-demangle --stdio -g none "
        "-s sym -F period,sym".split(),
        cwd=sample.folder,
    ).stdout
    expected = Counter()
    for period, name in re.findall(r"(\d+) +\[\.\] ([^0\s]\S*)", report):
        expected[name] += int(period)
    rows = sample.tables("profile", "perf.data")["functions"]
    ours = Counter()
    for row in rows:
        ours[row["symbol"]] += row["self"]
    assert {name: period for name, period in ours.items() if period} == expected
    placed = [row for row in rows if (row["file"] or "").startswith("src/")]
    assert any(row["inlined"] for row in placed)
    for row in placed:
        line = (sample.folder / row["file"]).read_text().splitlines()[row["line"] - 1]
        name = row["name"].replace("(anonymous namespace)", "")
        while re.search("<[^<>]*>", name):
            name = re.sub("<[^<>]*>", "", name)
        assert (
            re.findall(r"\w+", re.split(r"[(\[]", name)[0])[-1] in line or "operator" in name
        ), row


def test_a_cause_counts_the_samples_of_its_own_lines(sample):
    inputs = ("tested", "profiles/pointers.perf-script.gz")
    causes = sample.tables("gaps", *inputs)["causes"]
    assert (
        causes[0]["condition"] == "first.base == second.base" and causes[0]["sampled_percent"] > 20
    )
    unsampled = [cause for cause in causes if cause["function"] == "sched::may_alias"][1:]
    assert all(cause["sampled_percent"] < 5 for cause in unsampled)
    sample("report", *inputs, "-o", "site")
    stack = re.search("Heaviest stack:.*", (sample.folder / "site/gaps.html").read_text())[0]
    assert re.search("main.*sched::schedule_block.*sched::redefined_between", stack)


@pytest.fixture
def moved(sample, covlap):
    """A recording whose program is now in `elsewhere`, with another build in its place."""
    shutil.copy(sample.folder / PROGRAM, covlap.folder / "program")
    record(covlap.folder, "./program", "pointers", "10")
    covlap.write(
        "text", run("perf", "script", "-i", "perf.data", "--no-inline", cwd=covlap.folder).stdout
    )
    covlap.root = ("--root", sample.folder)
    covlap.lines = {name: own_lines(covlap, name, *covlap.root) for name in ("perf.data", "text")}
    (covlap.folder / "program").rename(covlap.folder / "elsewhere")
    shutil.copy(sample.folder / "tested/scheduler_test", covlap.folder / "program")
    return covlap


@pytest.mark.parametrize("name", ["perf.data", "text"])
def test_another_build_is_not_used_and_binary_names_the_right_one(moved, name):
    assert own_lines(moved, name, *moved.root) == {}
    assert "--binary" in moved("profile", name).stderr
    assert own_lines(moved, name, *moved.root, "--binary", "elsewhere") == moved.lines[name] != {}


def test_a_separate_debug_file(moved):
    run("objcopy", "--only-keep-debug", "elsewhere", "program.debug", cwd=moved.folder)
    run(
        "objcopy",
        "--strip-debug",
        "--add-gnu-debuglink=program.debug",
        "elsewhere",
        "program",
        cwd=moved.folder,
    )
    assert own_lines(moved, "perf.data", *moved.root) == moved.lines["perf.data"]
    (moved.folder / "program.debug").unlink()
    assert "has no debug information" in moved("report", "perf.data", "-o", "site").stderr
    assert "has no debug information" in (moved.folder / "site/profile.html").read_text()


def test_the_folder_of_perf_record_threads(sample, covlap):
    record(covlap.folder, "--threads", sample.folder / PROGRAM, "pointers", "10")
    assert own_lines(covlap, "perf.data", "--root", sample.folder)


def test_the_streamed_tree_equals_the_whole_one(covlap):
    covlap.write("a.folded", "".join(f"main;f{n % 50};g{n} {n + 1}\n" for n in range(2500)))
    rows = covlap("profile", "a.folded", "--view", "tree", "--format", "csv").stdout.splitlines()
    whole = covlap.tables("profile", "a.folded", "--view", "tree")["tree"]
    assert [row.split(",")[0] for row in rows] == ["name", *(row["name"] for row in whole)]


def test_a_cut_table_keeps_its_extremes(covlap):
    covlap.write("a.folded", "".join(f"main;f{n} {n + 1}\n" for n in range(3000)))
    covlap("report", "a.folded", "-o", "site")
    page = (covlap.folder / "site/profile.html").read_text()
    assert all(f">{name}<" in page for name in ("main", "f0", "f2999")) and ">f1000<" not in page


@pytest.mark.parametrize("head", ["srv 215 cpu-clock: ", "srv\t215/215 [000] 45.7: 1 cpu-clock:"])
def test_sample_headers_that_stackcollapse_reads(covlap, head):
    one = f"{head}\n\t4005b1 leaf (/bin/srv)\n\t4005f2 main (/bin/srv)\n\n"
    covlap.write("a", f"{one} instruction trace error type 1 time 45.75 code 8: Lost data\n{one}")
    result = covlap("merge", "a", "--format", "folded")
    assert result.stdout == "srv;main;leaf 2\n" and "samples are missing" in result.stderr
