"""Every line, function and branch count on both corpora, against gcov's JSON."""

import gcov_oracle
from harness import CORPORA, Bench


def run(bench: Bench) -> None:
    for name in CORPORA:
        build = bench.corpus(name) / "build"
        bench.heading(f"Counts against gcov: {name}")
        flags = ("--system-headers", "--skip-unrun", "--no-markers")
        ours = gcov_oracle.from_tracefile(bench.run(bench.covlap, "merge", build, *flags))
        gcov = gcov_oracle.from_gcov(sorted(build.rglob("*.gcda")))
        differences = ours.differences(gcov)
        for difference in differences[:10]:
            print(f"  {difference}")
        bench.check(
            "every count is equal",
            bool(gcov.lines) and not differences,
            f"{len(gcov.lines):,} lines, {len(gcov.functions):,} functions, "
            f"{len(gcov.branches):,} branches",
        )
