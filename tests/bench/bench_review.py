"""What per-test views and change coverage cost, against a plain summary of the same inputs."""

import random

from harness import Bench

TESTS, FILES, LINES = 1000, 200, 500


def section(file: int, counts: dict[int, int]) -> str:
    records = "".join(f"DA:{line},{count}\n" for line, count in counts.items())
    return f"SF:src/f{file}.c\n{records}end_of_record\n"


def write_suite(bench: Bench) -> None:
    rng = random.Random(1)
    (bench.scratch / "suite").mkdir()
    for test in range(TESTS):
        text = f"TN:test{test}\n"
        for file in rng.sample(range(FILES), 20):
            first = rng.randrange(1, LINES)
            text += section(file, {n: int(first <= n < first + 90) for n in range(1, LINES)})
        (bench.scratch / "suite" / f"{test}.info").write_text(text)


def write_diff(bench: Bench) -> None:
    hunks = "".join(f"@@ -{line} +{line} @@\n-old\n+new\n" for line in range(1, LINES, 3))
    diff = "".join(f"--- a/src/f{n}.c\n+++ b/src/f{n}.c\n{hunks}" for n in range(FILES))
    (bench.scratch / "change.diff").write_text(diff)


def run(bench: Bench) -> None:
    bench.heading(f"Review: {TESTS:,} tests of {FILES * LINES:,} lines")
    write_suite(bench)
    write_diff(bench)
    bench.run(bench.covlap, "merge", "suite/1.info", "suite/2.info", "-o", "base.info")
    summary = (bench.covlap, "summary", "suite", "-j", 2)
    plain = bench.measure("summary", *summary)
    by_test = bench.measure("summary --by test", *summary, "--by", "test")
    bench.slowdown("by test, against plain", by_test, plain)
    change = bench.measure(
        "summary --patch --baseline", *summary, "--patch", "change.diff", "--baseline", "base.info"
    )
    bench.slowdown("a change, against plain", change, plain)
    site = bench.scratch / "site"
    report = (bench.covlap, "report", "suite", "-j", 2, "-o", site)
    bench.measure("report --tests", *report, "--tests", output=site)
