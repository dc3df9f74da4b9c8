"""Sampled profiles: `perf script` text, perf.data, and the join to a corpus's coverage."""

import json
import shutil
from pathlib import Path

from harness import TOP, Bench, BenchError, Job

TEXT_BYTES = 200 << 20


def record(bench: Bench, build: Path, data: str) -> bool:
    """Samples objdump. It is instrumented, so its counter files are sent to the scratch folder."""
    objdump = build / "binutils" / "objdump"
    try:
        bench.run(
            "env", f"GCOV_PREFIX={bench.scratch / 'counters'}",
            "perf", "record", "-N", "-e", "cpu-clock", "-F", 25000, "-g", "-o", data, "--",
            "sh", "-c", '"$0" -dlr "$0" >/dev/null', objdump,
        )
    except BenchError:
        return False
    return True


def repeat(text: bytes, path: Path, times: int) -> Path:
    with path.open("wb") as file:
        for _ in range(times):
            file.write(text)
    return path


def race_perf(bench: Bench, data: str, *options: str) -> None:
    bench.figure("size of the recording", (bench.scratch / data).stat().st_size / 1e6, "MB")
    runs = min(bench.runs, 3)
    ours, report, script = bench.race(
        Job("covlap profile", (bench.covlap, "profile", data, *options)),
        Job("perf report -g none", ("perf", "report", "--stdio", "-g", "none", "-i", data), runs),
        Job("perf script", ("perf", "script", "--no-demangle", "--no-inline", "-i", data), runs),
    )
    bench.speedup("against perf report", ours, report, at_least=5)
    bench.slowdown("time against perf script's", ours, script, at_most=1.5)


def optimised_program(bench: Bench) -> None:
    """Its lines and inlined calls take the most work."""
    bench.heading("Profiles: perf.data of the sample, built with -O2 -g")
    program = bench.scratch / "sample/scheduler_bench"
    flags = "CXXFLAGS=-O2 -g -fno-omit-frame-pointer"
    bench.run("make", "-C", TOP / "samples/scheduler", f"BUILD={program.parent}", flags, program)
    record = ("perf", "record", "-N", "-e", "cpu-clock:u", "-F", 20000, "-g", "-o", "sample.data")
    bench.run(*record, program, "pointers", 2000)
    race_perf(bench, "sample.data", "--view", "lines")


def run(bench: Bench) -> None:
    bench.heading("Profiles: perf.data of objdump")
    build = bench.corpus("binutils") / "build"
    if not shutil.which("perf") or not record(bench, build, "perf.data"):
        bench.figure("perf cannot record here", None, "")
        return
    race_perf(bench, "perf.data")
    record(bench, build, "again.data")
    ours, theirs = bench.race(
        Job("covlap diff", (bench.covlap, "diff", "perf.data", "again.data")),
        Job("perf diff", ("perf", "diff", "perf.data", "again.data"), min(bench.runs, 3)),
    )
    bench.speedup("against perf diff", ours, theirs, at_least=5)
    joined = json.loads(bench.run(bench.covlap, "profile", "perf.data", build, "--format", "json"))
    bench.figure("samples matched to coverage", joined["events"][0]["matched_percent"], "%")

    text = bench.run("perf", "script", "--no-demangle", "--no-inline", "-i", "perf.data").encode()
    text = text[: text.rindex(b"\n\n", 0, TEXT_BYTES // 10) + 2]
    times = TEXT_BYTES // (10 * len(text)) + 1
    tenth = repeat(text, bench.scratch / "tenth.txt", times)
    whole = repeat(text, bench.scratch / "whole.txt", 10 * times)
    bench.heading(f"Profiles: {whole.stat().st_size >> 20} MiB of its text, {10 * times} copies")
    ours, words = bench.race(
        Job("covlap profile", (bench.covlap, "profile", whole)),
        Job("LC_ALL=C wc -w", ("env", "LC_ALL=C", "wc", "-w", whole), runs=3),
    )
    bench.speedup("against wc -w", ours, words, at_least=3)
    less = bench.measure("covlap profile on a tenth", bench.covlap, "profile", tenth)
    growth = ours.mebibytes / less.mebibytes if ours and less else None
    bench.figure("memory for ten times the samples", growth, "x", at_most=1.2)
    optimised_program(bench)
