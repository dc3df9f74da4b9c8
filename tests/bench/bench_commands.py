"""Every command that reads coverage, in every format: on a small project, on gold, and on ten
times gold. Each is set against `summary`, which only reads, and must grow no faster than its input.
"""

from pathlib import Path

from bench_coverage import SCALE
from bench_site import write_scaled_tree
from harness import Bench, Job

TABLES = ("text", "csv", "json", "markdown")
# BUILD is the build tree, and TRACEFILE its merged coverage.
COMMANDS = (
    "summary BUILD",
    *(f"summary BUILD --by function --format {name}" for name in TABLES),
    "summary BUILD --by directory",
    "summary BUILD --baseline TRACEFILE",
    "summary --runs BUILD TRACEFILE",
    *(
        f"merge BUILD --format {name}"
        for name in ("lcov", "lcov2", "cobertura", "sonarqube", "json")
    ),
    *(f"gaps BUILD --format {name}" for name in (*TABLES, "gnu", "github", "sarif")),
    "explain 1 BUILD",
    "overlap BUILD TRACEFILE",
    "diff BUILD TRACEFILE",
    "report BUILD",
    "report BUILD --single-file",
    "report BUILD --baseline TRACEFILE",
)


def job(bench: Bench, command: str, root: Path, runs: int) -> Job:
    tracefile, output = bench.scratch / f"{root.name}.info", bench.scratch / "output"
    if not tracefile.exists():
        bench.run(bench.covlap, "merge", root, "--format", "lcov2", "-o", tracefile)
    words = [{"BUILD": root, "TRACEFILE": tracefile}.get(word, word) for word in command.split()]
    options = ("--root", root, "--jobs", 2, "-o", output)
    return Job(root.name, (bench.covlap, *words, *options), min(bench.runs, runs), output)


def run(bench: Bench) -> None:
    small, gold, larger = bench.corpus("gmock-sample"), bench.corpus("gold"), bench.scratch / "x10"
    write_scaled_tree(gold, larger)
    reading = None
    for command in COMMANDS:
        bench.heading(f"Commands: {command}")
        _, plain, scaled = bench.race(
            job(bench, command, small, 3),
            job(bench, command, gold, 3),
            job(bench, command, larger, 1),
        )
        reading = reading or plain
        bench.slowdown("on gold, against summary", plain, reading)
        bench.slowdown(f"time for {SCALE} times as much", scaled, plain, at_most=15)
