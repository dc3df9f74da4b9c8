"""`covlap overlap` against `llvm-profdata overlap`, on sample and instrumented profiles."""

import random
import shutil
from pathlib import Path

from harness import Bench, Job

FUNCTIONS = 100_000


def symbol(number: int) -> str:
    module, name = f"module{number % 97}", f"function{number}"
    return f"_ZN7project{len(module)}{module}{len(name)}{name}ERKNS_7ContextEi"


def write_profile(path: Path, seed: int) -> None:
    """Both profiles have the same code, and differ in their counts and in a few functions."""
    code, run = random.Random(0), random.Random(seed)
    with path.open("w") as out:
        for number in range(FUNCTIONS):
            heat = int(code.paretovariate(0.8) * 20)
            name = symbol(number if run.random() < 0.95 else number + seed * FUNCTIONS)
            out.write(f"{name}:{heat * 10}:{heat}\n")
            for line in range(code.randrange(3, 18)):
                count = run.randrange(heat)
                call = f" {symbol(code.randrange(FUNCTIONS))}:{count}" if line % 5 == 4 else ""
                out.write(f" {line}: {count}{call}\n")
            for site in range(code.randrange(3)):
                out.write(f" {20 + site}.1: {symbol(code.randrange(2000))}:{heat}\n")
                out.writelines(f"  {line}: {run.randrange(heat)}\n" for line in range(3))


def compare(bench: Bench, reference: str, *operands: str) -> None:
    arguments, sampled = ("overlap", *operands), "--sample" in operands
    ours, peer = bench.race(
        Job("covlap", (bench.covlap, *arguments)),
        Job(Path(reference).name, (reference, *arguments), runs=3),
    )
    bench.speedup("against llvm-profdata", ours, peer, at_least=2 if sampled else 1)
    memory = ours.mebibytes / peer.mebibytes if ours and peer else None
    bench.figure("memory, of llvm-profdata's", memory, "x", at_most=1 if sampled else None)
    if peer:
        report = bench.run(bench.covlap, *arguments, "--format=llvm")
        bench.check("the same report", report == bench.run(reference, *arguments))


def run(bench: Bench) -> None:
    reference = shutil.which("llvm-profdata-19") or "llvm-profdata"
    bench.heading(f"Overlap: two sample profiles of {FUNCTIONS:,} functions")
    write_profile(bench.scratch / "base.prof", 1)
    write_profile(bench.scratch / "test.prof", 2)
    compare(bench, reference, "--sample", "base.prof", "test.prof")
    if not shutil.which(reference):
        return
    bench.heading("Overlap: the same as binary files")
    for name in "base", "test":
        bench.run(reference, "merge", "--sample", "--extbinary", f"{name}.prof", "-o", name)
    compare(bench, reference, "--sample", "base", "test")

    bench.heading("Overlap: the counters of all of googletest's programs, and of three quarters")
    runs = sorted((bench.corpus("googletest-llvm") / "build").glob("*.profraw"))
    bench.run("llvm-profdata", "merge", *runs, "-o", "all")
    bench.run("llvm-profdata", "merge", *runs[len(runs) // 4 :], "-o", "most")
    compare(bench, reference, "all", "most")
