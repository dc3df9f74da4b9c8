"""What --affected saves after an edit to one function, and how long it takes to decide."""

import json
import time
from pathlib import Path

from harness import Bench, Job, Word, remove

FILES, FUNCTIONS, SHARED = 20, 50, 30
CASES = FILES * FUNCTIONS
CASE_MILLISECONDS = 20


def write_library(project: Path) -> None:
    """Every case runs its own leaf, and SHARED functions of each file."""
    for file in range(FILES):
        text = "".join(
            f"int leaf_{file}_{n}(int x) {{\n  if (x % 3)\n    x += {n};\n  return x + 1;\n}}\n"
            for n in range(FUNCTIONS)
        )
        text += "".join(
            f"static int step_{n}(int x) {{\n  return x > {n} ? x - 1 : x + 1;\n}}\n"
            for n in range(SHARED)
        )
        calls = "".join(f"  x = step_{n}(x);\n" for n in range(SHARED))
        text += f"int steps_{file}(int x) {{\n{calls}  return x;\n}}\n"
        (project / f"part{file}.cc").write_text(text)


def write_project(project: Path) -> None:
    project.mkdir()
    write_library(project)
    text = "#include <gtest/gtest.h>\n#include <unistd.h>\n"
    text += "".join(f"int steps_{file}(int);\n" for file in range(FILES))
    steps = " + ".join(f"steps_{file}(x)" for file in range(FILES))
    text += f"void check(int x) {{\n  usleep({CASE_MILLISECONDS}000);\n"
    text += f"  EXPECT_GT({steps}, 0);\n}}\n"
    text += "".join(
        f"int leaf_{file}_{n}(int);\n"
        f"TEST(File{file}, Leaf{n}) {{\n  check(leaf_{file}_{n}(99));\n}}\n"
        for file in range(FILES)
        for n in range(FUNCTIONS)
    )
    (project / "unit_test.cc").write_text(text)
    (project / ".gitignore").write_text("/build\n")
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nenable_testing()\n"
        "file(GLOB sources *.cc)\nadd_executable(unit ${sources})\n"
        "target_link_libraries(unit gtest gtest_main)\n"
        "include(GoogleTest)\ngtest_discover_tests(unit DISCOVERY_TIMEOUT 60)\n"
    )


def edit(bench: Bench, project: Path) -> None:
    source = project / "part7.cc"
    source.write_text("\n" + source.read_text().replace("x + 1;", "x + 1 + 1;", 1))
    bench.run("cmake", "--build", project / "build")


def timed(bench: Bench, label: str, *steps: tuple[Word, ...]) -> float:
    """Once only, since a run changes what the next has to do."""
    start = time.perf_counter()
    for step in steps:
        bench.run(*step)
    seconds = time.perf_counter() - start
    bench.figure(label, seconds, "s")
    return seconds


def compare(bench: Bench, project: Path, title: str, *tests: Word) -> None:
    bench.heading(f"--affected: one leaf of {CASES:,} cases of {CASE_MILLISECONDS} ms, {title}")
    root = ("--root", project)

    def run_into(folder: str, *options: Word) -> tuple[Word, ...]:
        return (bench.covlap, "run", *root, "-o", folder, *options, *tests)

    def report(folder: str) -> tuple[Word, ...]:
        return (bench.covlap, "report", *root, folder, "-o", f"{folder}-site")

    for folder in ("some", "all"):
        remove(bench.scratch / folder)
    bench.run(*run_into("some"))
    edit(bench, project)
    dry_run = run_into("some", "--affected", "--dry-run", "--format", "json")
    rows = json.loads(bench.run(*dry_run))["affected"]
    bench.check("one test would run", sum(row["runs"] for row in rows) == 1, f"of {len(rows):,}")
    deciding = bench.race(Job("--dry-run", dry_run))[0]
    bench.figure("deciding", deciding.seconds if deciding else None, "s", at_most=1)
    some = timed(bench, "affected tests and report", run_into("some", "--affected"), report("some"))
    full = timed(bench, "all tests and report", run_into("all"), report("all"))
    bench.figure("share of a full run's time", 100 * some / full, "%", at_most=10)
    counts = [bench.run(bench.covlap, "merge", *root, folder) for folder in ("some", "all")]
    bench.check("the counts of a full run", counts[0] == counts[1])


def run(bench: Bench) -> None:
    project = bench.scratch / "project"
    write_project(project)
    bench.run("git", "init", project)
    bench.run("cmake", "-S", project, "-B", project / "build", "-DCMAKE_CXX_FLAGS=--coverage")
    bench.run("cmake", "--build", project / "build")
    compare(bench, project, "by --cases", "--cases", "--jobs", 1, "--", project / "build/unit")
    compare(bench, project, "by CTest", "--ctest", project / "build")
