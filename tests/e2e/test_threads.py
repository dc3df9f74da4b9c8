"""Every threaded path gives the same bytes for any number of jobs and any order of inputs.

The inputs are many, and large enough to keep several threads busy, so that TSan sees them meet."""

import os
import random

import pytest

from support import DATA, Covlap

SOURCES, LINES, SHARDS = 60, 300, 8
PRODUCERS = ["coveragepy.xml", "gcc14.gcov", "gcc14.json", "go.out", "jacoco.xml", "llvm22.json"]


def source_name(number):
    return f"src/part{number % 5}/file{number}.cpp"


def tracefile(chance, shard):
    """Each shard comes from another machine, so its paths have to be searched for."""
    records = [f"TN:test{shard % 3}"]
    for number in chance.sample(range(SOURCES), SOURCES // 2):
        records.append(f"SF:/machine{shard % 4}/{source_name(number)}")
        for start in range(1, LINES, 30):
            symbol = f"_Z6f{number:02}{start:03}i"
            records += [f"FN:{start},{start + 29},{symbol}", f"FNDA:{chance.randrange(3)},{symbol}"]
            records += [f"BRDA:{start},0,0,1", f"BRDA:{start},0,1,0"]
        records += [f"DA:{line},{0 if 10 < line % 30 < 20 else chance.randrange(3)}"
                    for line in range(1, LINES)]
        records += ["ODD:1", "end_of_record"]
    return "\n".join([*records, ""])


def stacks(chance):
    def frame():
        return f"_Z6f{chance.randrange(SOURCES):02}{chance.choice([1, 31]):03}i"

    return "".join(f"main;{frame()};{frame()} {chance.randint(1, 99)}\n" for _ in range(100))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The program, in a folder with sources; and inputs by kind."""
    covlap, chance = Covlap(tmp_path_factory.mktemp("project")), random.Random(1)
    for number in range(SOURCES):
        text = "if (x) {\n" + "    y();\n" * 26 + "    LOG(x);\n    z(); // LCOV_EXCL_LINE\n}\n"
        covlap.write(source_name(number), text * (LINES // 30))
    overlap, counters = DATA / "overlap", DATA / "counters"
    return covlap, {
        "tracefiles": [covlap.write(f"{n}.info", tracefile(chance, n)) for n in range(SHARDS)],
        "objects": sorted(DATA.glob("compilers/gcc-1[345]*/O0/*.gcno")),
        "reports": [DATA / "producers" / name for name in PRODUCERS] * 2,
        "stacks": [covlap.write(f"{n}.folded", stacks(chance)) for n in range(SHARDS)],
        "recordings": [*DATA.glob("profiles/[ab].perf-script*"), DATA / "profiles/cpu.pprof"],
        "counters": [counters / name for name in ("armnn-run.bin", "stat.csv", "stat.json")],
        "sites": [overlap / "sample/base.prof", overlap / "sample/test.prof"] * 4,
        "instrumented": [overlap / "instr/base.proftext", overlap / "instr/test.proftext"] * 4,
        "damaged": [covlap.write(f"bad{n}.info", f"SF:a.c\nDA:{n}\n") for n in range(4)],
    }


# A command, and the kinds of input in its list.
CASES = [
    ("merge @list --format lcov", "tracefiles objects reports"),
    ("merge @list --format lcov2 --tests --keep-going", "tracefiles damaged"),
    ("merge @list --format cobertura", "tracefiles reports"),
    ("merge @list --format folded", "stacks"),
    ("summary @list --by function --exclude-lines LOG --exclude-functions f01 --top 0",
     "tracefiles stacks"),
    ("gaps @list --all --format json", "tracefiles objects stacks"),
    ("profile @list --view tree --format csv", "recordings"),
    ("counters @list --series --format csv", "counters"),
    ("overlap @list @list --format json", "sites"),
    ("overlap @list @list --format json", "instrumented"),
    ("overlap @list 0.info --html {out}", "tracefiles"),
    ("diff @list 0.folded --html {out}", "stacks"),
    ("report @list --tests --baseline 0.info --baseline 0.folded -o {out}",
     "tracefiles objects stacks counters"),
    ("report @list --single-file -o {out}", "tracefiles stacks"),
]


@pytest.mark.parametrize("command, kinds", CASES)
def test_output_depends_on_neither_jobs_nor_order(project, tmp_path, command, kinds):
    covlap, inputs = project
    paths = [path for kind in kinds.split() for path in inputs[kind]]
    out = tmp_path / "out"

    def outputs(jobs):
        covlap.write("list", "".join(f"{path}\n" for path in paths))
        result = covlap(*(word.format(out=out) for word in command.split()), "--jobs", jobs)
        written = {"stdout": result.stdout, "stderr": result.stderr}
        for path in out.rglob("*.*"):
            written[str(path)] = path.read_bytes()
            path.unlink()
        return written

    alone = outputs(1)
    assert alone["stdout"] and (len(alone) > 2) == ("{out}" in command)
    random.Random(1).shuffle(paths)
    together = outputs(4)
    assert [name for name in {*alone, *together} if alone.get(name) != together.get(name)] == []


def test_the_first_bad_input_is_the_one_named(project):
    covlap, inputs = project
    paths = inputs["tracefiles"] + inputs["damaged"]
    assert "bad0.info:2" in covlap("merge", *paths, "--jobs", 4, status=1).stderr


def test_a_failed_write_ends_every_thread(project):
    covlap, inputs = project
    command = ("merge", *inputs["tracefiles"], "--tests", "--jobs", 4, "-o")
    covlap(*command, os.devnull)
    assert "No space left" in covlap(*command, "/dev/full", status=1).stderr


@pytest.mark.parametrize("flaw", ["", "ODD:2\nDA:1,-1", "DA:x"])
def test_one_large_tracefile_is_read_in_parts_to_the_same_result(project, flaw):
    covlap, inputs = project
    clean = "".join(path.read_text() for path in inputs["tracefiles"]).replace("ODD:1\n", "")
    text = f"\ufeff{clean * 2}SF:late.c\nDA:1,1\n{flaw}\nend_of_record\n{clean}"
    assert len(text) > 2 << 20
    covlap.write("large.info", text)
    alone, together = (covlap("merge", "large.info", "-j", n, status=None) for n in (1, 4))
    assert (alone.stdout, alone.stderr) == (together.stdout, together.stderr)
    assert together.returncode == (flaw == "DA:x")
    line = 2 * clean.count("\n") + 3
    assert (f"large.info:{line}" in together.stderr) == bool(flaw)


def long_shard(sections=8, functions=2500):
    records = []
    for section in range(sections):
        names = [f"_Z9f{section}{number:07}v" for number in range(functions)]
        records += ["TN:", f"SF:/gone/{section}.h", *(f"FN:1,{name}" for name in names)]
        records += [f"FNDA:1,{name}" for name in names]
        records += [f"FNF:{functions}", f"FNH:{functions}"]
        records += ["DA:1,1", "LF:1", "LH:1", "end_of_record"]
    return records


def test_long_shards_are_read_from_any_place_and_written_in_pieces(covlap):
    records = long_shard()
    shards = [covlap.write(f"{n}.info", "\n".join([*records, ""])) for n in range(4)]
    summed = [text.replace("FNDA:1,", "FNDA:4,").replace("DA:1,1", "DA:1,4") for text in records]
    assert covlap("merge", *shards, "--jobs", "4").stdout.splitlines() == summed


@pytest.mark.parametrize("bad_lines", [(5, 40000), (40000,)])
def test_a_long_shard_names_its_first_bad_line_wherever_reading_began(covlap, bad_lines):
    records = long_shard()
    for line in bad_lines:
        records[line - 1] = "DA:x"
    shards = [covlap.write(f"{n}.info", "\n".join([*records, ""])) for n in range(4)]
    good = covlap.write("good.info", "SF:/gone/a.c\nDA:1,1\nend_of_record\n")
    covlap("report", good, *shards, "--jobs", "4", "--keep-going", "-o", "site")
    page = (covlap.folder / "site" / "inputs.html").read_text()
    assert all(f"{n}.info:{bad_lines[0]}:" in page for n in range(4))


def sample_profile(covlap, number, last_line=""):
    functions = (f"f{n}:9:1\n 1: {(n * number) % 97}\n !Odd{number}: 1\n" for n in range(3000))
    return covlap.write(f"{number}.prof", "".join(functions) + last_line)


@pytest.mark.parametrize("command", ["diff", "overlap"])
def test_files_that_are_compared_give_the_same_when_read_side_by_side(covlap, command):
    inputs = [sample_profile(covlap, number) for number in (1, 2, 3)]
    alone, together = (covlap(command, *inputs, "--jobs", jobs) for jobs in ("1", "7"))
    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
    assert "(9000)" in together.stderr


@pytest.mark.parametrize("command", ["diff", "overlap"])
def test_files_after_a_bad_one_add_no_error_and_no_notice(covlap, command):
    inputs = [sample_profile(covlap, number, " x\n" * (number % 2 == 0)) for number in range(1, 5)]
    said = covlap(command, *inputs, "--jobs", "4", status=1).stderr
    assert "1.prof" in said and "2.prof:9001:" in said
    assert "3.prof" not in said and "4.prof" not in said
