"""What `covlap run` costs, how fast its data is read, and what --runs does for gates."""

import gzip
import shutil
import subprocess
from pathlib import Path

from harness import Bench, Job, Word, size_of

TESTS = 1000
CASES = 200
RUNS = 12


def overhead(bench: Bench) -> None:
    bench.heading("run: a test of a small program")
    (bench.scratch / "a.c").write_text("int main(void) { return 0; }\n")
    bench.run("gcc", "--coverage", "a.c", "-o", "a")
    program = bench.scratch / "a"
    ours, plain = bench.race(
        Job("through covlap run", (bench.covlap, "run", "-o", "small", program), 51),
        Job("by itself", (program,), 51),
    )
    added = (ours.seconds - plain.seconds) * 1000 if ours and plain else None
    bench.figure("added", added, "ms", at_most=20)


def overhead_of_cases(bench: Bench) -> None:
    bench.heading(f"run --cases: {CASES} empty cases of GoogleTest, one at a time")
    cases = "".join(f"TEST(S, c{number}) {{}}\n" for number in range(CASES))
    (bench.scratch / "cases.cpp").write_text("#include <gtest/gtest.h>\n" + cases)
    bench.run("g++", "--coverage", "cases.cpp", "-lgtest_main", "-lgtest", "-o", "cases")
    program = bench.scratch / "cases"
    loop = f'for n in $(seq 0 {CASES - 1}); do "$0" --gtest_filter=S.c$n; done'
    ours, plain = bench.race(
        Job("through covlap", (bench.covlap, "run", "-o", "each", "--cases", "-j1", program), 5),
        Job("from a shell", ("sh", "-c", loop, program), 5),
    )
    added = (ours.seconds - plain.seconds) * 1000 / CASES if ours and plain else None
    bench.figure("added to a case", added, "ms", at_most=10)


def many_tests(bench: Bench) -> None:
    """A few real tests are copied under other names of the same length."""
    bench.heading(f"run: {TESTS:,} tests of binutils")
    tools = bench.corpus("binutils") / "build/binutils"
    commands = [("objdump", "-d"), ("objdump", "-x"), ("readelf", "-aW"), ("nm-new", "-D")]
    data = bench.scratch / "data"
    for number, (tool, flag) in enumerate(commands):
        test = (tools / tool, flag, "/bin/ls")
        bench.run(bench.covlap, "run", "-o", data, "--name", f"test{number:04}", *test)
    real = [gzip.decompress(path.read_bytes()) for path in sorted(data.glob("*.covtest"))]
    for number in range(len(real), TESTS):
        content = real[number % len(real)]
        renamed = content.replace(b"test%04d" % (number % len(real)), b"test%04d" % number, 1)
        # The key comes first, as "k", a size and a number.
        head, fields = renamed.split(b"\n", 1)
        end_of_key = 2 + fields[1]
        key = bytes([0x80 | number & 0x7F, number >> 7])
        renamed = head + b"\nk\x02" + key + fields[end_of_key:]
        (data / f"{number}.covtest").write_bytes(gzip.compress(renamed, 1))
    bench.figure("size of the folder", size_of(data) / 1e6, "MB")
    bench.measure("totals", bench.covlap, "summary", data, runs=3)
    bench.measure("by test", bench.covlap, "summary", data, "--by", "test", runs=1)


def fails(bench: Bench, baseline: tuple[Path, ...], current: tuple[Path, ...]) -> bool:
    command: list[Word] = [bench.covlap, "summary", "--runs", "--fail-on-lost", *current]
    command += [f"--baseline={path}" for path in baseline]
    status = subprocess.run([str(word) for word in command], capture_output=True).returncode
    assert status in (0, 3)
    return status == 3


def false_alarms(bench: Bench) -> None:
    """One binary links one program again and again, so every failure is a false alarm."""
    bench.heading(f"--runs: gold with --threads, {RUNS} runs")
    folder = bench.scratch / "linker"
    folder.mkdir()
    (folder / "ld").symlink_to(bench.corpus("gold") / "build/gold/ld-new")
    (folder / "a.cpp").write_text("#include <iostream>\nint main() { std::cout << 1; }\n")
    bench.run("g++", "-c", folder / "a.cpp")
    link = ("g++", f"-B{folder}", "-static", "a.o", "-Wl,--threads,--thread-count=4")
    bench.run(bench.covlap, "run", "-o", "runs", "--repeat", RUNS, *link)
    runs = [bench.scratch / f"{number}.info" for number in range(1, RUNS + 1)]
    for run in runs:
        bench.run(bench.covlap, "merge", f"runs/{run.stem}", "-o", run)
    shutil.rmtree(bench.scratch / "runs")
    listed = bench.run(bench.covlap, "summary", "--runs", *runs, "--format", "csv")
    bench.figure("unsteady lines", listed.count("\n") - 1, "")
    for before, now in (1, 1), (5, 1), (3, 3), (5, 3), (5, 5):
        orders = [
            [runs[(start + step * i) % RUNS] for i in range(RUNS)]
            for start, step in ((start, step) for start in range(RUNS) for step in (1, 5))
        ]
        alarms = sum(
            fails(bench, tuple(order[:before]), tuple(order[before : before + now]))
            for order in orders
        )
        bench.figure(f"false alarms, {before} against {now}", 100 * alarms / len(orders), "%")


def run(bench: Bench) -> None:
    overhead(bench)
    overhead_of_cases(bench)
    many_tests(bench)
    false_alarms(bench)
