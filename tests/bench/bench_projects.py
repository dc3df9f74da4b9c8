"""`covlap test` on other people's projects, against their own way of building and testing.

Each is also built by hand with coverage, tested without covlap, and read by gcov or llvm-cov. The
sources come from `apt-get source`, which needs a deb-src line. $COVLAP_PROJECTS picks some.
"""

import os
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import gcov_oracle
import llvm_oracle
from harness import Bench, BenchError, Word

Lines = dict[tuple[str, int], int]

# Both builds have paths of one length, since counts may depend on that.
BUILD = "coverage-build"
FLAGS = {
    "gcc": "-O0 -g --coverage -fprofile-update=atomic -w",
    "clang": "-O0 -g -fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic -w",
    "rustc": "-C instrument-coverage",
}


@dataclass(frozen=True)
class Project:
    package: str
    system: str
    compiler: str
    options: tuple[str, ...] = ()


PROJECTS = (
    Project("cjson", "cmake", "gcc"),
    Project("json-c", "cmake", "gcc"),
    Project("libyaml", "cmake", "gcc"),
    Project("cmark", "cmake", "clang"),
    Project("cmocka", "cmake", "gcc", ("-DUNIT_TESTING=ON",)),
    Project("tllist", "meson", "gcc"),
    Project("serd", "meson", "gcc"),
    Project("tinyxml2", "meson", "clang"),
    Project("libogg", "autotools", "gcc"),
    Project("jansson", "autotools", "gcc"),
    Project("popt", "autotools", "clang"),
    Project("rust-strsim", "cargo", "rustc"),
)


def sources(bench: Bench, package: str) -> Path:
    folder = bench.corpora / "debian" / package
    if not folder.exists():
        download = bench.scratch / f"{package}-download"
        download.mkdir()
        bench.run("env", "-C", download, "apt-get", "source", package)
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(next(path for path in download.iterdir() if path.is_dir()), folder)
    return folder


def execute(folder: Path, variables: dict[str, str], *command: Word) -> tuple[bool, float]:
    """Whether it succeeded, and the processor time that it and its children took."""
    with open(folder.parent / f"{folder.name}.log", "a") as log:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    return process.returncode == 0, usage.ru_utime + usage.ru_stime


def compilers(project: Project) -> dict[str, str]:
    return {"CC": "clang", "CXX": "clang++"} if project.compiler == "clang" else {}


def by_hand(project: Project) -> tuple[str, str]:
    """The shell commands that build it, and that test it."""
    options, jobs = " ".join(project.options), f"-j{os.cpu_count()}"
    return {
        "cmake": (
            f"cmake -B {BUILD} -DCMAKE_BUILD_TYPE=Debug {options} && cmake --build {BUILD} {jobs}",
            f"cd {BUILD} && ctest",
        ),
        "meson": (
            f"meson setup {BUILD} --buildtype=debug {options} && ninja -C {BUILD}",
            f"meson test -C {BUILD}",
        ),
        "autotools": (
            f"(test -f configure || autoreconf -i) && mkdir {BUILD} && cd {BUILD} && "
            f'../configure CC="${{CC:-gcc}} $CFLAGS" {options} && make {jobs}',
            f"make -C {BUILD} -k check",
        ),
        "cargo": (
            f"cargo test --no-run --target-dir {BUILD}",
            f"cargo test --no-fail-fast --target-dir {BUILD}",
        ),
    }[project.system]


def llvm_lines(top: Path, tools: str) -> Counter[tuple[str, int]]:
    """llvm-cov gives the counts of one `main` to all, so such files are read for each program."""
    programs = [
        path
        for folder in (BUILD, "doctests")
        for path in sorted((top / folder).rglob("*"))
        if path.is_file() and not path.is_symlink() and os.access(path, os.X_OK)
        if "CompilerId" not in str(path) and "meson-private" not in str(path)
        if path.suffix != ".bin" and b"__llvm_covmap" in path.read_bytes()
    ]
    profiles = sorted((top / "profiles").iterdir())
    lines: dict[tuple[str, int], int] = {}
    # llvm-cov takes a function from the first program that lists it, even one that never uses it.
    for order in programs, programs[::-1]:
        whole = llvm_oracle.exports(tools, order, profiles, top)[0]
        for key, hits in llvm_oracle.tracefile_lines(whole).items():
            lines[key] = max(hits, lines.get(key, 0))
    mains: Counter[tuple[str, int]] = Counter()
    for program in programs:
        notes = subprocess.run(["readelf", "-n", program], capture_output=True, text=True).stdout
        build_id = bytes.fromhex(notes.partition("Build ID:")[2].split()[0])
        own = [path for path in profiles if build_id in path.read_bytes()]
        (top / "empty.proftext").touch()
        export = llvm_oracle.exports(tools, [program], own or [top / "empty.proftext"], top)[0]
        if not own:  # it also drops a `main` that never ran, and the macros that only that uses
            lines = {**dict.fromkeys(llvm_oracle.tracefile_lines(export), 0), **lines}
        for section in export.split("end_of_record"):
            if ",main\n" in section:
                mains.update(llvm_oracle.tracefile_lines(section))
    return Counter({**lines, **mains})


def own_lines(lines: Counter[tuple[str, int]], top: Path) -> Lines:
    """By path from the top. The rest are the system's, or the build system's trial programs."""
    return {
        (name, line): hits
        for (path, line), hits in lines.items()
        if (name := os.path.relpath(os.path.realpath(path), top)) and (top / name).exists()
        if not name.startswith("..") and "CompilerId" not in name and "meson-private" not in name
    }


def run_tests(project: Project, top: Path, variables: dict[str, str]) -> tuple[bool, float]:
    for counters in [*top.rglob("*.gcda"), *top.glob("profiles/*")]:
        counters.unlink()
    return execute(top, variables, "sh", "-c", by_hand(project)[1])


def counted_lines(project: Project, top: Path) -> Lines:
    if project.compiler == "gcc":
        lines = gcov_oracle.from_gcov((top / BUILD).rglob("*.gcno")).lines
    else:
        lines = llvm_lines(top, "llvm-{}" if project.compiler == "clang" else "llvm-{}-22")
    return own_lines(lines, top)


def plain_variables(project: Project, top: Path) -> dict[str, str]:
    flags = FLAGS[project.compiler]
    return {
        **compilers(project),
        **dict.fromkeys(("CFLAGS", "CXXFLAGS", "LDFLAGS", "RUSTFLAGS"), flags),
        "LLVM_PROFILE_FILE": f"{top}/profiles/%m-%p.profraw",
        # llvm-cov needs the programs of the doctests, which only an unstable option keeps. Their
        # own code goes to a folder that is not there, as it would hide the lines below it.
        "RUSTC_BOOTSTRAP": "1",
        "RUSTDOCFLAGS": f"{flags} -Z unstable-options --persist-doctests {top}/doctests "
        "--remap-path-prefix=src=examples-in-src",
    }


def compare(bench: Bench, project: Project) -> None:
    bench.heading(f"covlap test: {project.package}, {project.system}, {project.compiler}")
    plain, ours = (bench.scratch / side / project.package for side in ("hand", "ours"))
    for top in plain, ours:
        shutil.copytree(sources(bench, project.package), top, symlinks=True)
    variables = plain_variables(project, plain)
    command = (str(bench.covlap), "test", "--build-system", project.system, "--", *project.options)
    # Side by side, so that a slow spell of the machine falls on both.
    with ThreadPoolExecutor() as pool:
        by_covlap = pool.submit(execute, ours, compilers(project), *command)
        built, building = execute(plain, variables, "sh", "-c", by_hand(project)[0])
        if not built:
            raise BenchError(Path(f"{plain}.log").read_text()[-2000:])
        passed, testing = run_tests(project, plain, variables)
        we_passed, seconds = by_covlap.result()
    theirs = counted_lines(project, plain)
    bench.check("the same verdict", we_passed == passed, "pass" if passed else "fail")
    data = ours / "coverage-data"
    tracefile = bench.run(bench.covlap, "merge", data, "--root", ours, "--no-markers")
    found = own_lines(gcov_oracle.from_tracefile(tracefile).lines, ours)
    differing = {key for key in {*found, *theirs} if found.get(key) != theirs.get(key)}
    unsteady: set[tuple[str, int]] = set()
    for _ in range(30):
        if differing - unsteady:
            run_tests(project, plain, variables)
            again = counted_lines(project, plain)
            unsteady |= {key for key in theirs if again.get(key) != theirs[key]}
    bench.figure("lines", len(theirs), "")
    bench.figure("lines that ran", sum(hits > 0 for hits in theirs.values()), "")
    bench.figure("lines whose count differs between plain runs", len(unsteady), "")
    wrong = sorted(differing - unsteady)
    examples = [f"{key[0]}:{key[1]} {found.get(key)}/{theirs.get(key)}" for key in wrong[:3]]
    bench.check("all other counts are equal", not wrong, ", ".join(examples))
    bench.figure("processor time by hand", building + testing, "s")
    added = 100 * (seconds / (building + testing) - 1)
    bench.figure("added, with the report", added, "%", at_most=5)


def run(bench: Bench) -> None:
    chosen = os.environ.get("COVLAP_PROJECTS", "").split()
    for project in PROJECTS:
        if not chosen or project.package in chosen:
            compare(bench, project)
