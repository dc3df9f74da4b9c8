"""`covlap gaps` against capture, and whether its gaps hold every uncovered line."""

import json

from harness import CORPORA, Bench


def run(bench: Bench) -> None:
    for name in CORPORA:
        build = bench.corpus(name) / "build"
        bench.heading(f"Gaps: {name}")
        trace = bench.scratch / "capture.info"
        capture = bench.measure(
            "capture", bench.covlap, "merge", build, "-j", 2, "-o", trace, output=trace
        )
        gaps = bench.measure("gaps", bench.covlap, "gaps", build, "-j", 2)
        bench.slowdown("against capture", gaps, capture, at_most=2)
        listed = bench.measure(
            "gaps --format json", bench.covlap, "gaps", build, "-j", 2, "--format", "json"
        )
        bench.slowdown("every row, against capture", listed, capture)

        rows = json.loads(bench.run(bench.covlap, "gaps", build, "--all", "--format", "json"))
        summary = json.loads(bench.run(bench.covlap, "summary", build, "--format", "json"))
        total = summary["total"][0]
        hidden = sum(row["lines"] for row in rows["gaps"])
        uncovered = total["lines_found"] - total["lines_hit"]
        bench.check("every uncovered line is in a gap", hidden == uncovered, f"{uncovered:,} lines")
