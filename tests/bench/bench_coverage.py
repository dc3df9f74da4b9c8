"""Capture, merge and HTML on both corpora, beside grcov, genhtml and ReportGenerator."""

import json
import os
import shutil
from pathlib import Path
from typing import Optional

from harness import CORPORA, Bench, Job, Measurement, Word, remove, size_of

SHARDS = 32
SHARDS_PER_SECTION = 8
SCALE = 10
MAX_MEBIBYTES = 300

# grcov keeps system headers too, and sees only objects that ran.
CAPTURE_FLAGS = ("--system-headers", "--skip-unrun")
GRCOV = (
    "grcov --branch --threads 2 --no-demangle"
    " --excl-line LCOV_EXCL_LINE --excl-start LCOV_EXCL_START --excl-stop LCOV_EXCL_STOP"
).split()
# covlap always demangles.
GENHTML = "genhtml --branch-coverage --demangle-cpp --ignore-errors source --quiet".split()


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

    def covlap(self, label: str, *arguments: Word, jobs: int = 2, slow: bool = False) -> Job:
        command = (self.bench.covlap, *arguments, "--jobs", jobs, "-o", self.output)
        return self.slow(label, *command) if slow else Job(label, command, output=self.output)

    def slow(self, label: str, *command: Word) -> Job:
        return Job(label, command, min(self.bench.runs, 3), self.output)

    def grcov(self, output_type: str, *inputs: Word) -> Job:
        return self.slow("grcov", *GRCOV, "-t", output_type, "-o", self.output, *inputs)

    def twins(self, *arguments: Word) -> Job:
        """Two runs that share nothing, which shows what a second core is worth on this machine."""
        script = 'mkdir "$0" || exit; "$@" -o "$0/1" & "$@" -o "$0/2" && wait $!'
        each: tuple[Word, ...] = (self.bench.covlap, *arguments, "--jobs", 1)
        command: tuple[Word, ...] = ("sh", "-c", script, self.output, *each)
        return Job("covlap, one thread, twice at once", command, output=self.output)

    def race(self, arguments: tuple[Word, ...], *others: Job) -> list[Optional[Measurement]]:
        """The measurements of covlap with two threads, and of the others."""
        one, twins, two, *rest = self.bench.race(
            self.covlap("covlap, one thread", *arguments, jobs=1),
            self.twins(*arguments),
            self.covlap("covlap", *arguments),
            *others,
        )
        self.bench.speedup("two threads against one", two, one, at_least=1.8)
        processes = 2 * one.seconds / twins.seconds if one and twins else None
        self.bench.figure("two processes against one", processes, "x")
        peak = two.mebibytes if two else None
        self.bench.figure("peak memory", peak, "MiB", at_most=MAX_MEBIBYTES)
        return [two, *rest]

    def scaling(self, plain: Optional[Measurement], scaled: Optional[Measurement]) -> None:
        self.bench.slowdown(f"time for {SCALE} times as much", scaled, plain, at_most=12)
        memory = scaled.mebibytes / plain.mebibytes if scaled and plain else None
        self.bench.figure(f"memory for {SCALE} times as much", memory, "x", at_most=12)

    def capture(self) -> None:
        bench = self.bench
        bench.heading(f"Capture: {self.name}")
        write_scaled_build(self.build, self.inputs)
        larger = ("merge", self.inputs, *CAPTURE_FLAGS)
        ours, grcov, cat, scaled = self.race(
            ("merge", self.build, *CAPTURE_FLAGS),
            self.grcov("lcov", self.build),
            Job("cat of the inputs", ("cat", *compiler_data(self.build))),
            self.covlap(f"covlap, {SCALE} times the objects", *larger, slow=True),
        )
        bench.speedup("against grcov", ours, grcov, at_least=30)
        bench.slowdown("time against cat's", ours, cat)
        self.scaling(ours, scaled)
        remove(self.inputs)

    def merge(self) -> None:
        bench = self.bench
        shards = write_shards(self.tracefile, self.inputs)
        bench.heading(f"Merge of {SHARDS} shards: {self.name}, {size_of(self.inputs) / 1e6:.0f} MB")
        ours, grcov, cat = self.race(
            ("merge", *shards), self.grcov("lcov", self.inputs), Job("cat", ("cat", *shards))
        )
        bench.speedup("against grcov", ours, grcov, at_least=6)
        bench.slowdown("time against cat's", ours, cat)
        remove(self.inputs)

    def html(self) -> None:
        bench = self.bench
        bench.heading(f"HTML: {self.name}")
        project = write_scaled_project(self.tracefile, self.inputs)
        self.check_scaled(project)
        report = ("report", self.tracefile, "--root", self.corpus)
        larger = ("report", project, "--root", self.inputs)
        their_site = bench.scratch / "genhtml"
        ours, scaled, genhtml, *peers = self.race(
            report,
            self.covlap(f"covlap, {SCALE} times the sources", *larger, slow=True),
            Job("genhtml", (*GENHTML, "-o", their_site, self.tracefile), 1, their_site),
            *self.fast_html_peers(),
        )
        bench.speedup("against genhtml", ours, genhtml, at_least=25)
        fastest = min(filter(None, peers), key=lambda peer: peer.seconds, default=None)
        bench.speedup("against the fastest peer", ours, fastest, at_least=10)
        if self.name == "binutils":
            bench.speedup("against grcov", ours, peers[-1], at_least=13)
        self.scaling(ours, scaled)
        remove(self.inputs)

        remove(self.output)
        bench.run(bench.covlap, *report, "-o", self.output)
        bench.figure("size of the site", size_of(self.output) / 1e6, "MB")
        share = 100 * size_of(self.output) / size_of(their_site) if genhtml else None
        bench.figure("size against genhtml's", share, "%", at_most=60)

    def fast_html_peers(self) -> list[Job]:
        flags = (f"-reports:{self.tracefile}", f"-targetdir:{self.output}", "-reporttypes:Html")
        peers = [self.slow("ReportGenerator", "reportgenerator", *flags)]
        # grcov writes no page for a file outside its source folder: half of googletest's.
        if self.name != "googletest":
            peers.append(self.grcov("html", "-s", self.corpus, self.tracefile))
        return peers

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
