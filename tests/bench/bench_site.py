"""From a build tree to the site, beside the fastest peers and the last release, and at ten times
the size."""

import json
import os
import shutil
from pathlib import Path
from typing import Optional

from bench_coverage import GRCOV, SCALE, compiler_data
from harness import TOP, Bench, BenchError, Job, Measurement, Word, remove, size_of
from last_release import build_release

SOURCE_SUFFIXES = (".c", ".cc", ".h", ".def", ".l", ".y")
# The most time and memory that each corpus may take, as shares of the last release's.
TARGETS = {"googletest": (0.85, 0.8), "binutils": (0.7, 0.55), "gold": (0.85, 0.8)}


def write_scaled_tree(corpus: Path, folder: Path) -> None:
    """SCALE copies of the sources and the compiler data, each with notes that name its own."""
    old = os.fsencode(corpus)
    sources = [p for p in corpus.rglob("*.*") if p.suffix in SOURCE_SUFFIXES and p.is_file()]
    for number in range(SCALE):
        copy = folder / str(number)
        new = os.fsencode(copy).ljust(len(old), b"/")  # notes store the length of a path
        if len(new) > len(old):
            raise BenchError(f"set TMPDIR to a folder with a shorter path than {corpus}")
        for path in sources + compiler_data(corpus / "build"):
            moved = copy / path.relative_to(corpus)
            moved.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".gcno":
                moved.write_bytes(path.read_bytes().replace(old, new))
            else:
                shutil.copyfile(path, moved)


def report(bench: Bench, label: str, program: Path, root: Path, runs: Optional[int] = None) -> Job:
    site = bench.scratch / label.replace(" ", "-")
    return Job(label, (program, "report", root, "--root", root, "-j", 2, "-o", site), runs, site)


def peers(bench: Bench, corpus: Path) -> list[Job]:
    site, runs = bench.scratch / "peer", min(bench.runs, 3)
    html: tuple[Word, ...] = (*GRCOV, "-t", "html", "-s", corpus, "-o", site, corpus / "build")
    pipeline = f"""{' '.join(GRCOV)} -t lcov -s "$0" --keep-only '[!/]*' -o peer.info "$0/build" &&
        reportgenerator -reports:peer.info "-sourcedirs:$0" -targetdir:peer -reporttypes:Html"""
    jobs = [Job("grcov", html, runs, site)]
    if shutil.which("reportgenerator"):
        jobs.append(Job("grcov and ReportGenerator", ("sh", "-c", pipeline, corpus), 1, site))
    return jobs


def lines_found(bench: Bench, root: Path) -> int:
    tables = json.loads(bench.run(bench.covlap, "summary", root, "--format", "json"))
    return int(tables["total"][0]["lines_found"])


def scaled(bench: Bench, corpus: Path, plain: Optional[Measurement]) -> None:
    folder = bench.scratch / "x"
    write_scaled_tree(corpus, folder)
    grown = lines_found(bench, folder) == SCALE * lines_found(bench, corpus)
    bench.check(f"the larger tree has {SCALE} times the lines", grown)
    (larger,) = bench.race(report(bench, "covlap larger", bench.covlap, folder, min(bench.runs, 3)))
    bench.slowdown(f"time for {SCALE} times as much", larger, plain, at_most=11)
    bench.figure("peak memory for that", larger.mebibytes if larger else None, "MiB", at_most=600)
    remove(folder)


def run(bench: Bench) -> None:
    release = bench.scratch / "release" / "covlap"
    if (TOP / ".git").exists():
        release.parent.mkdir()
        build_release(release.parent)
    for name, (most_time, most_memory) in TARGETS.items():
        corpus = bench.corpus(name)
        bench.heading(f"From the build tree to the site: {name}")
        ours, last, *others = bench.race(
            report(bench, "covlap", bench.covlap, corpus),
            report(bench, "last release", release, corpus),
            *peers(bench, corpus),
        )
        fastest = min(filter(None, others), key=lambda peer: peer.seconds, default=None)
        bench.speedup("against the fastest peer", ours, fastest)
        bench.slowdown("time against the last release's", ours, last, at_most=most_time)
        memory = ours.mebibytes / last.mebibytes if ours and last else None
        bench.figure("memory against the last release's", memory, "x", at_most=most_memory)
        size = size_of(bench.scratch / "covlap")
        bench.figure("size of the site", size / 1e6, "MB")
        share = 100 * size / size_of(bench.scratch / "last-release") if last else None
        bench.figure("size against the last release's", share, "%", at_most=100)
        if name == "binutils":
            scaled(bench, corpus, ours)
