"""Whether causes and conditions are right, by the disassembly and by clang's counts."""

import json
from pathlib import Path
from typing import Any

import call_judge
import condition_judge
from harness import Bench

# Each corpus's programs, and the share of directly called functions that must be tied.
LINKED = {
    "binutils": (("binutils/objdump", "binutils/objcopy", "binutils/readelf", "gas/as-new"), 93),
    "gold": (("gold/ld-new",), 85),
    "gmock-sample": (("sample",), 85),
}


def gaps_of(bench: Bench, corpus: Path, *options: str) -> list[dict[str, Any]]:
    command = ["gaps", str(corpus / "build"), "--root", str(corpus), "--format", "json", *options]
    gaps: list[dict[str, Any]] = json.loads(bench.run(bench.covlap, *command))["gaps"]
    return gaps


def share(bench: Bench, label: str, good: int, bad: int, at_least: float) -> None:
    bench.figure(f"{label}, of {good + bad:,}", 100 * good / (good + bad), "%", at_least=at_least)


def judge_links(bench: Bench, name: str) -> None:
    corpus = bench.corpus(name)
    bench.heading(f"Causes: {name}")
    machine = call_judge.Machine()
    for program in LINKED[name][0]:
        call_judge.add_program(machine, corpus / "build" / program)
    uncovered = call_judge.uncovered_lines(bench.run(bench.covlap, "merge", corpus / "build"))
    gaps = gaps_of(bench, corpus)
    verdicts = call_judge.judge(machine, gaps, uncovered, corpus)
    share(bench, "links that are right", verdicts.right, len(verdicts.wrong), 97)
    share(bench, "called functions tied", verdicts.tied, len(verdicts.untied), LINKED[name][1])
    verdicts = call_judge.judge_objects(machine, gaps, corpus)
    if verdicts.right or verdicts.wrong:
        share(bench, "overrides rightly tied", verdicts.right, len(verdicts.wrong), 97)


def judge_conditions(bench: Bench, corpus: Path, built: Path, programs: list[Path]) -> None:
    bench.heading(f"Conditions: {corpus.name}")
    profile = bench.scratch / "all.profdata"
    bench.run("llvm-profdata", "merge", "-o", profile, *built.glob("*.profraw"))
    objects = [f"-object={program}" for program in programs[1:]]
    export = bench.run(
        "llvm-cov", "export", "-skip-functions", "-instr-profile", profile, programs[0], *objects
    )
    operands = condition_judge.Operands(json.loads(export))
    verdicts = condition_judge.judge(operands, gaps_of(bench, corpus))
    share(bench, "given for if, while and for", verdicts.given, len(verdicts.missing), 95)
    share(bench, "right", verdicts.right, len(verdicts.wrong), 99)
    verdicts = condition_judge.judge(operands, gaps_of(bench, corpus, "--all"))
    share(bench, "right, with arms", verdicts.right, len(verdicts.wrong), 99)


def run(bench: Bench) -> None:
    for name in LINKED:
        judge_links(bench, name)
    twins = bench.corpus("binutils-twins")
    programs = [twins / "llvm" / "binutils" / name for name in ("objdump", "readelf")]
    judge_conditions(bench, twins, twins / "llvm", programs)
    built = bench.corpus("googletest-llvm") / "build"
    programs = [log.with_suffix("") for log in built.glob("*test.log")]
    judge_conditions(bench, bench.corpus("googletest"), built, programs)
