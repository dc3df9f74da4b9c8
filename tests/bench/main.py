"""Runs covlap beside its peers. Each bench_TOPIC.py here has a function `run(bench)`.

The exit status is 1 if a target is missed or a step fails.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from harness import HERE, TOP, Bench, BenchError

TOPICS = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)} (default: all)")
    parser.add_argument(
        "--covlap",
        type=Path,
        default=os.environ.get("COVLAP", TOP / "build" / "covlap"),
        help="the program to measure (default: $COVLAP, else build/covlap)",
    )
    parser.add_argument(
        "--corpora",
        type=Path,
        default=os.environ.get("COVLAP_CORPORA") or cache / "covlap" / "corpora",
        help="where the corpora are kept (default: $COVLAP_CORPORA, else ~/.cache/covlap/corpora)",
    )
    parser.add_argument("--runs", type=int, default=9, help="runs for each median (default: 9)")
    arguments = parser.parse_args()
    for topic in arguments.topics:
        if topic not in TOPICS:
            parser.error(f"no topic '{topic}'; there are {', '.join(TOPICS)}")
    if not arguments.covlap.is_file():
        parser.error(f"{arguments.covlap} does not exist; run ./bootstrap build")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    sys.path.append(str(HERE.parent))  # for the reference implementations that the tests use
    missed: list[str] = []
    unmeasured: list[str] = []
    for topic in arguments.topics or TOPICS:
        with tempfile.TemporaryDirectory(prefix="covlap-bench-") as scratch:
            covlap, corpora = arguments.covlap.resolve(), arguments.corpora.resolve()
            bench = Bench(covlap, Path(scratch), corpora, arguments.runs)
            try:
                importlib.import_module(f"bench_{topic}").run(bench)
            except BenchError as error:
                print(error, file=sys.stderr)
                missed.append(f"{topic}: a step failed")
        missed += bench.missed
        unmeasured += bench.unmeasured
    for title, labels in ("Not measured", unmeasured), ("Missed", missed):
        if labels:
            print(f"\n{title}:", *labels, sep="\n  ")
    if not missed:
        print("\nEvery measured target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
