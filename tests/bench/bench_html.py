"""HTML from a tracefile: time, size and memory beside genhtml, grcov and ReportGenerator."""

from pathlib import Path

from harness import CORPORA, Bench, size_of


def run(bench: Bench) -> None:
    for name in CORPORA:
        bench.heading(f"HTML from a tracefile: {name}")
        compare(bench, name, bench.corpus(name))


def compare(bench: Bench, name: str, corpus: Path) -> None:
    tracefile = bench.scratch / f"{name}.info"
    site = bench.scratch / "site"
    bench.run(
        bench.covlap, "merge", corpus / "build", "--system-headers", "--skip-unrun", "-o", tracefile
    )

    report = (bench.covlap, "report", tracefile, "--root", corpus, "-o", site)
    alone = bench.measure("covlap, one job", *report, "-j", 1, output=site)
    ours = bench.measure("covlap", *report, "-j", 2, output=site)
    our_bytes = size_of(site)
    genhtml = bench.measure(
        "genhtml", "genhtml", tracefile, "--branch-coverage", "--ignore-errors", "source", "-q",
        "-o", site, runs=1, output=site,
    )
    share = 100 * our_bytes / size_of(site) if genhtml else None
    peers = [
        bench.measure(
            "ReportGenerator", "reportgenerator", f"-reports:{tracefile}", f"-targetdir:{site}",
            "-reporttypes:Html", runs=1, output=site,
        )
    ]
    # grcov leaves out the files outside its source folder, which is half of googletest's.
    if name != "googletest":
        peers.append(
            bench.measure(
                "grcov", "grcov", tracefile, "-s", corpus, "-t", "html", "--branch", "--threads", 2,
                "-o", site, runs=1, output=site,
            )
        )
    fastest = min(filter(None, peers), key=lambda peer: peer.seconds, default=None)

    bench.speedup("against genhtml", ours, genhtml, at_least=25)
    bench.speedup("against the faster of the other two", ours, fastest, at_least=10)
    bench.speedup("two jobs against one", ours, alone, at_least=1.7)
    bench.figure("size of the site", our_bytes / 1e6, "MB")
    bench.figure("share of genhtml's bytes", share, "%", at_most=60)
    bench.figure("peak memory", ours.mebibytes if ours else None, "MiB", at_most=300)
