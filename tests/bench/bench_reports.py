"""Large LLVM JSON and Cobertura XML: throughput, and memory that follows the coverage points.

Both reports repeat their points, as real ones do: every instance of a template lists its regions
and branches again, and every test assembly its classes.
"""

import json
from pathlib import Path
from typing import Callable

from harness import Bench, size_of

FILES, FUNCTIONS, LINES = 200, 50, 20  # functions in a file, and lines in a function
MEGABYTE = 10**6


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def llvm_function(file: int, index: int) -> str:
    """One function with three regions and a branch on each line."""
    first = index * LINES + 1
    rows = range(first, first + LINES)
    return compact({
        "branches": [[row, 9, row, 15, row % 3, 4, 0, 0, 4] for row in rows],
        "count": 7,
        "filenames": [f"/project/src/file{file}.cpp"],
        "name": f"_ZN7project8functionILi{index}EEEvv",
        "regions": [[row, column, row, 60, 1200, 0, 0, 0] for row in rows
                    for column in (5, 20, 35)],
    })


def write_llvm(path: Path, size: int) -> None:
    segments = [[row, column, row % 3, True, True, False]
                for row in range(1, FUNCTIONS * LINES + 1) for column in (5, 20)]
    files = [{"branches": [], "filename": f"/project/src/file{file}.cpp", "segments": segments}
             for file in range(FILES)]
    functions = ",".join(llvm_function(file, index)
                         for file in range(FILES) for index in range(FUNCTIONS))
    with path.open("w") as out:
        out.write('{"data":[{"files":' + compact(files) + ',"functions":[' + functions)
        while out.tell() < size:
            out.write("," + functions)
        out.write(']}],"type":"llvm.coverage.json.export","version":"2.0.1"}')


def write_cobertura(path: Path, size: int) -> None:
    lines = "".join(
        f'<line number="{row}" hits="{row % 3}" branch="false"/>\n' if row % 5 else
        f'<line number="{row}" hits="2" branch="true" condition-coverage="50% (1/2)"/>\n'
        for row in range(1, FUNCTIONS * LINES + 1))
    classes = "".join(f'<class name="C{file}" filename="src/file{file}.cs"><methods/>'
                      f"<lines>\n{lines}</lines></class>\n" for file in range(FILES))
    with path.open("w") as out:
        out.write("<coverage><sources><source>/project</source></sources><packages>\n")
        while out.tell() < size:
            out.write(f'<package name="tests"><classes>\n{classes}</classes></package>\n')
        out.write("</packages></coverage>\n")


def measure(bench: Bench, title: str, write: Callable[[Path, int], None], megabytes: int) -> None:
    bench.heading(f"Reports: {title}")
    path = bench.scratch / "report"
    results = []
    for size in megabytes // 5, megabytes:
        write(path, size * MEGABYTE)
        results.append(bench.measure(f"covlap summary, {size_of(path) // MEGABYTE} MB",
                                     bench.covlap, "summary", path, runs=3))
    small, large = results
    if small and large:
        bench.figure("throughput", size_of(path) / MEGABYTE / large.seconds, "MB/s")
        bench.figure("memory for five times the input", large.mebibytes / small.mebibytes, "x",
                     at_most=1.25)
    total = json.loads(bench.run(bench.covlap, "summary", path, "--format", "json"))["total"][0]
    bench.check("every line is found", total["lines_found"] == FILES * FUNCTIONS * LINES)
    path.unlink()


def run(bench: Bench) -> None:
    measure(bench, "llvm-cov export JSON", write_llvm, 500)
    measure(bench, "Cobertura XML", write_cobertura, 200)
