"""`covlap gaps` against capture, and whether its gaps hold every uncovered line."""

import json

from harness import CORPORA, Bench, Job


def run(bench: Bench) -> None:
    for name in CORPORA:
        build = bench.corpus(name) / "build"
        bench.heading(f"Gaps: {name}")
        trace = bench.scratch / "capture.info"
        command = (bench.covlap, "gaps", build, "-j", 2)
        capture, gaps, listed = bench.race(
            Job("capture", (bench.covlap, "merge", build, "-j", 2, "-o", trace), output=trace),
            Job("gaps", command),
            Job("gaps --format json", (*command, "--format", "json")),
        )
        bench.slowdown("against capture", gaps, capture, at_most=2)
        bench.slowdown("every row, against capture", listed, capture)

        rows = json.loads(bench.run(bench.covlap, "gaps", build, "--all", "--format", "json"))
        summary = json.loads(bench.run(bench.covlap, "summary", build, "--format", "json"))
        total = summary["total"][0]
        hidden = sum(row["lines"] for row in rows["gaps"])
        uncovered = total["lines_found"] - total["lines_hit"]
        bench.check("every uncovered line is in a gap", hidden == uncovered, f"{uncovered:,} lines")
