"""Capture, merge and HTML on both corpora, beside grcov, genhtml and ReportGenerator."""

import json
import os
import shutil
from pathlib import Path
from typing import Optional

from harness import CORPORA, Bench, Measurement, Word, remove, size_of

SHARDS = 32
SHARDS_PER_SECTION = 8
SCALE = 10
MOST_MEBIBYTES = 300

# grcov keeps system headers too, and sees only objects that ran.
CAPTURE_FLAGS = ("--system-headers", "--skip-unrun")
GRCOV = (
    "grcov --branch --threads 2 --no-demangle"
    " --excl-line LCOV_EXCL_LINE --excl-start LCOV_EXCL_START --excl-stop LCOV_EXCL_STOP"
).split()


def sections_of(tracefile: Path) -> list[bytes]:
    end = b"end_of_record\n"
    return [section + end for section in tracefile.read_bytes().split(end)[:-1]]


def write_shards(tracefile: Path, folder: Path) -> list[Path]:
    folder.mkdir()
    sections = sections_of(tracefile)
    stride = SHARDS // SHARDS_PER_SECTION
    shards = [folder / f"{number:02}.info" for number in range(SHARDS)]
    for number, shard in enumerate(shards):
        shard.write_bytes(b"".join(sections[number % stride :: stride]))
    return shards


def write_scaled_project(tracefile: Path, folder: Path) -> Path:
    """A tracefile of SCALE times as many distinct source files, which are copied beside it."""
    folder.mkdir()
    sections = sections_of(tracefile)
    scaled = folder / "scaled.info"
    with scaled.open("wb") as out:
        for copy in range(SCALE):
            for section in sections:
                before, _, rest = section.partition(b"SF:")
                name, _, records = rest.partition(b"\n")
                source = Path(os.fsdecode(name))
                moved = folder / str(copy) / str(source).lstrip("/")
                if source.is_file():
                    moved.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, moved)
                out.write(before + b"SF:" + os.fsencode(moved) + b"\n" + records)
    return scaled


def compiler_data(build: Path) -> list[Path]:
    return sorted(build.rglob("*.gc[nd][oa]"))


def write_scaled_build(build: Path, folder: Path) -> None:
    """SCALE times as many objects, from the same sources."""
    for path in compiler_data(build):
        for copy in range(SCALE):
            moved = folder / str(copy) / path.relative_to(build)
            moved.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, moved)


class Contest:
    def __init__(self, bench: Bench, name: str) -> None:
        self.bench = bench
        self.name = name
        self.corpus = bench.corpus(name)
        self.build = self.corpus / "build"
        self.tracefile = bench.scratch / f"{name}.info"
        self.output = bench.scratch / "output"
        self.inputs = bench.scratch / "inputs"
        bench.run(bench.covlap, "merge", self.build, *CAPTURE_FLAGS, "-o", self.tracefile)

    def covlap(
        self, label: str, *arguments: Word, jobs: int = 2, runs: Optional[int] = None
    ) -> Optional[Measurement]:
        command = (self.bench.covlap, *arguments, "--jobs", jobs, "-o", self.output)
        return self.bench.measure(label, *command, runs=runs, output=self.output)

    def peer(self, label: str, *command: Word, runs: int = 1) -> Optional[Measurement]:
        return self.bench.measure(label, *command, runs=runs, output=self.output)

    def threads_and_memory(self, *arguments: Word) -> Optional[Measurement]:
        """Leaves the output of a run with two threads, whose measurement it gives."""
        one = self.covlap("covlap, one thread", *arguments, jobs=1)
        two = self.covlap("covlap", *arguments)
        self.bench.speedup("two threads against one", two, one, at_least=1.7)
        peak = two.mebibytes if two else None
        self.bench.figure("peak memory", peak, "MiB", at_most=MOST_MEBIBYTES)
        return two

    def scaling(self, what: str, plain: Optional[Measurement], *arguments: Word) -> None:
        runs = min(self.bench.runs, 3)
        scaled = self.covlap(f"covlap, {SCALE} times the {what}", *arguments, runs=runs)
        self.bench.slowdown("  its time", scaled, plain, at_most=12)
        memory = scaled.mebibytes / plain.mebibytes if scaled and plain else None
        self.bench.figure("  its memory", memory, "x", at_most=12)

    def capture(self) -> None:
        bench = self.bench
        bench.heading(f"Capture: {self.name}")
        ours = self.threads_and_memory("merge", self.build, *CAPTURE_FLAGS)
        grcov = self.peer("grcov", *GRCOV, "-t", "lcov", "-o", self.output, self.build)
        bench.speedup("against grcov", ours, grcov, at_least=30)
        cat = bench.measure("cat of the inputs", "cat", *compiler_data(self.build))
        bench.slowdown("time against cat's", ours, cat)
        write_scaled_build(self.build, self.inputs)
        self.scaling("objects", ours, "merge", self.inputs, *CAPTURE_FLAGS)
        remove(self.inputs)

    def merge(self) -> None:
        bench = self.bench
        shards = write_shards(self.tracefile, self.inputs)
        bench.heading(f"Merge of {SHARDS} shards: {self.name}, {size_of(self.inputs) / 1e6:.0f} MB")
        ours = self.threads_and_memory("merge", *shards)
        runs = min(bench.runs, 3)
        grcov = self.peer("grcov", *GRCOV, "-t", "lcov", "-o", self.output, self.inputs, runs=runs)
        bench.speedup("against grcov", ours, grcov, at_least=6)
        bench.slowdown("time against cat's", ours, bench.measure("cat", "cat", *shards))
        remove(self.inputs)

    def html(self) -> None:
        bench = self.bench
        bench.heading(f"HTML: {self.name}")
        ours = self.threads_and_memory("report", self.tracefile, "--root", self.corpus)
        our_bytes = size_of(self.output)
        bench.figure("size of the site", our_bytes / 1e6, "MB")

        flags = ("--branch-coverage", "--ignore-errors", "source", "--quiet")
        genhtml = self.peer("genhtml", "genhtml", *flags, "-o", self.output, self.tracefile)
        bench.speedup("against genhtml", ours, genhtml, at_least=25)
        share = 100 * our_bytes / size_of(self.output) if genhtml else None
        bench.figure("size against genhtml's", share, "%", at_most=60)
        bench.speedup("against the fastest peer", ours, self.fastest_html_peer(), at_least=10)

        scaled = write_scaled_project(self.tracefile, self.inputs)
        self.check_scaled(scaled)
        self.scaling("sources", ours, "report", scaled, "--root", self.inputs)
        remove(self.inputs)

    def fastest_html_peer(self) -> Optional[Measurement]:
        flags = (f"-reports:{self.tracefile}", f"-targetdir:{self.output}", "-reporttypes:Html")
        peers = [self.peer("ReportGenerator", "reportgenerator", *flags)]
        # grcov writes no page for a file outside its source folder: half of googletest's.
        if self.name != "googletest":
            where = ("-s", self.corpus, "-o", self.output)
            peers.append(self.peer("grcov", *GRCOV, "-t", "html", *where, self.tracefile))
        measured = [peer for peer in peers if peer]
        return min(measured, key=lambda peer: peer.seconds) if measured else None

    def check_scaled(self, scaled: Path) -> None:
        plain, larger = (
            json.loads(self.bench.run(self.bench.covlap, "summary", path, "--format", "json"))
            for path in (self.tracefile, scaled)
        )
        grown = larger["total"][0]["lines_found"] == SCALE * plain["total"][0]["lines_found"]
        self.bench.check(f"the larger input has {SCALE} times the lines", grown)


def run(bench: Bench) -> None:
    for name in CORPORA:
        contest = Contest(bench, name)
        contest.capture()
        contest.merge()
        contest.html()
