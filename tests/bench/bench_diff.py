"""Comparing large profiles, and reading long series of counters."""

import random

from harness import Bench

FUNCTIONS = 100_000
INTERVALS, CPUS = 10_000, 100


def write_profile(bench: Bench, name: str, seed: int) -> None:
    chance = random.Random(seed)
    with open(bench.scratch / name, "w") as file:
        for number in range(FUNCTIONS):
            file.write(f"main;part{number % 300};work{number} {chance.randint(1, 1000)}\n")


def run(bench: Bench) -> None:
    bench.heading(f"Diff: two profiles of {FUNCTIONS:,} functions")
    write_profile(bench, "base.folded", 1)
    write_profile(bench, "other.folded", 2)
    pair = "base.folded", "other.folded"
    bench.measure("covlap diff", bench.covlap, "diff", *pair)
    pages = bench.scratch / "pages"
    bench.measure("with --html", bench.covlap, "diff", *pair, "--html", pages, output=pages)

    bench.heading(f"Counters: {INTERVALS * CPUS:,} rows of perf stat")
    with open(bench.scratch / "stat.csv", "w") as file:
        for tick in range(1, INTERVALS + 1):
            file.writelines(f"{tick / 10:16.9f},CPU{cpu},{(tick * cpu) % 997},,cs,100000000,100.00,"
                            "1.000,K/sec\n" for cpu in range(CPUS))
    bench.measure("covlap counters", bench.covlap, "counters", "stat.csv")
