"""LLVM's source-based coverage, beside llvm-profdata and llvm-cov, which also judge it."""

import shutil
from pathlib import Path

import llvm_oracle
from harness import Bench, Job


def programs_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and path.stat().st_mode & 1)


def judge(bench: Bench, build: Path, programs: list[Path], tools: str = "llvm-{}") -> None:
    """llvm-cov adds up functions of one name, so each program is judged alone with its profile."""
    records = wrong = variants = 0
    for program in programs:
        flags = ("--binary", program, "--system-headers", "--no-markers", "--format", "json")
        wanted = build_id(bench, program)
        profiles = sorted(build.glob("*.profraw"))
        own = [path for path in profiles if wanted in path.read_bytes()[:256]]
        if not own:
            continue
        ours = llvm_oracle.from_covlap(bench.run(bench.covlap, "merge", *own, *flags))
        exports = llvm_oracle.exports(tools, [program], own, bench.scratch)
        theirs = llvm_oracle.from_llvm_cov(*exports)
        # llvm-cov drops a line that one unit compiles if another skips it.
        for line in llvm_oracle.skipped_lines(exports[1]) - theirs["lines"].keys():
            variants += ours["lines"].pop(line, None) is not None
        for kind in llvm_oracle.KINDS:
            records += len(theirs[kind])
            wrong += len(llvm_oracle.differences(ours, theirs, kind))
    bench.check("counts equal llvm-cov's", records > 0 and wrong == 0, f"{wrong} of {records} not")
    bench.figure("lines of #if variants that only covlap counts", variants, "")


def build_id(bench: Bench, program: Path) -> bytes:
    return bytes.fromhex(bench.run("readelf", "-n", program).split("Build ID:")[1].split()[0])


def race(bench: Bench, build: Path) -> None:
    objects = " -object ".join(str(program) for program in programs_in(build))
    merge = f"llvm-profdata merge {build}/*.profraw -o all.profdata && llvm-cov"
    output = bench.scratch / "output"
    for job, command, peer in [
        ("tracefile", "merge", f"export -format=lcov {objects} >{output}"),
        ("site", "report", f"show -format=html -o {output} {objects}"),
    ]:
        ours, theirs = bench.race(
            Job(f"covlap, {job}", (bench.covlap, command, build, "-o", output), output=output),
            Job(
                f"LLVM's tools, {job}",
                ("sh", "-c", f"{merge} {peer} -instr-profile all.profdata"),
                min(bench.runs, 3),
                output,
            ),
        )
        bench.speedup(f"{job} against LLVM's tools", ours, theirs, at_least=6)
        if job == "tracefile" and ours and theirs:
            bench.figure("memory against theirs", ours.mebibytes / theirs.mebibytes, "x", at_most=1)


def judge_rust(bench: Bench) -> None:
    """Only the tools of rustc's own LLVM read what it writes."""
    about = bench.run("rustc", "-vV") if shutil.which("rustc") else ""
    tools = "llvm-{}-" + about.rpartition("LLVM version: ")[2].partition(".")[0]
    if not shutil.which(tools.format("cov")):
        bench.figure("counts, without rustc and its version of llvm-cov", None, "")
        return
    target = bench.corpus("semver") / "target"
    judge(bench, target, programs_in(target / "debug/deps"), tools)


def run(bench: Bench) -> None:
    build = bench.corpus("googletest-llvm") / "build"
    bench.heading("LLVM: googletest")
    race(bench, build)
    judge(bench, build, programs_in(build))
    build = bench.corpus("binutils-twins") / "llvm"
    bench.heading("LLVM: binutils")
    judge(bench, build, [build / "binutils/objdump", build / "binutils/readelf"])
    bench.heading("LLVM: the Rust crate semver")
    judge_rust(bench)
