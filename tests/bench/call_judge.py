"""Judges the links between gaps by the disassembly of the linked programs."""

import os
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Place = tuple[str, int]
Row = dict[str, Any]

FUNCTION = re.compile(r"([0-9a-f]+) <(.*)>:")
REFERENCE = re.compile(r" *([0-9a-f]+):\s+(call|jmp|lea)\s.*?\b([0-9a-f]+) <([^+>]*)>$")
# The debug information gives a call the line on which its statement or its arguments end.
STATEMENT_LINES = 10


@dataclass
class Machine:
    """Functions are known by where they start, so that instances are one."""

    starts: dict[tuple[str, str], Place] = field(default_factory=dict)  # by symbol and file
    calls: dict[Place, set[Place]] = field(default_factory=lambda: defaultdict(set))
    references: dict[Place, set[Place]] = field(default_factory=lambda: defaultdict(set))
    linked: set[Place] = field(default_factory=set)  # the lines that refer to anything


def places_of(program: Path, addresses: list[str]) -> dict[str, Place]:
    command = ["llvm-addr2line", "-e", str(program)]
    lines = subprocess.run(command, input="\n".join(addresses), capture_output=True, text=True)
    places = {}
    for address, line in zip(addresses, lines.stdout.splitlines()):
        path, _, number = line.split(" (")[0].rpartition(":")
        places[address] = os.path.normpath(path), int(number) if number.isdigit() else 0
    return places


def add_program(machine: Machine, program: Path) -> None:
    command = ["objdump", "-d", "--no-show-raw-insn", str(program)]
    functions, references = [], []
    for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines():
        if line.endswith(">:") and (start := FUNCTION.match(line)):
            functions.append((start[1].lstrip("0"), start[2]))
        elif line.endswith(">") and "__gcov" not in line and (found := REFERENCE.match(line)):
            references.append(found.groups())
    entries = {address for address, _ in functions}
    references = [reference for reference in references if reference[2] in entries]
    places = places_of(program, sorted(entries | {site for site, *_ in references}))
    for address, symbol in functions:
        machine.starts[symbol, places[address][0]] = places[address]
        # One address has both variants of a constructor or destructor.
        for one, other in ("C1", "C2"), ("C2", "C1"), ("D1", "D2"), ("D2", "D1"):
            machine.starts.setdefault(
                (symbol.replace(one, other), places[address][0]), places[address]
            )
    for site, operation, target, _ in references:
        machine.linked.add(places[site])
        machine.references[places[target]].add(places[site])
        if operation != "lea":
            machine.calls[places[target]].add(places[site])


def uncovered_lines(tracefile: str) -> set[Place]:
    lines, path = set(), ""
    for line in tracefile.splitlines():
        if line.startswith("SF:"):
            path = line[3:]
        elif line.startswith("DA:") and line.endswith(",0"):
            lines.add((path, int(line[3:-2])))
    return lines


@dataclass
class Verdicts:
    right: int = 0
    wrong: list[Row] = field(default_factory=list)
    tied: int = 0
    untied: list[Row] = field(default_factory=list)


def judge(machine: Machine, gaps: list[Row], uncovered: set[Place], root: Path) -> Verdicts:
    """A link is right if code at its place refers to the function. What no program has linked in
    cannot be judged."""
    verdicts = Verdicts()
    linked_files = {path for path, _ in machine.linked}
    for gap in gaps:
        path = os.path.normpath(root / gap["file"])
        start = machine.starts.get((gap["symbol"], path))
        if gap["kind"] != "function" or not start:
            continue
        behind = gap["cause"] != gap["id"] and gap["caller_file"] is not None
        caller = os.path.normpath(root / gap["caller_file"]) if behind else ""
        if behind and caller in linked_files:
            if any(
                file == caller and abs(line - gap["caller_line"]) <= STATEMENT_LINES
                for file, line in machine.references[start]
            ):
                verdicts.right += 1
            else:
                verdicts.wrong.append(gap)
        own = {(path, line) for line in range(start[1], gap["last_line"] + 1)}
        if (machine.calls[start] & uncovered) - own:
            if behind:
                verdicts.tied += 1
            else:
                verdicts.untied.append(gap)
    return verdicts


def judge_objects(machine: Machine, gaps: list[Row], root: Path) -> Verdicts:
    """An override's link is right if code at its place calls a constructor of its class. A class
    whose constructors have no lines cannot be judged."""
    made: dict[str, set[Place]] = defaultdict(set)
    for gap in gaps:
        scope, _, name = (gap["short_name"] or "").rpartition("::")
        start = machine.starts.get((gap["symbol"], os.path.normpath(root / gap["file"])))
        if start and scope.rpartition("::")[2] == name:
            made[scope] |= machine.calls[start]
    verdicts = Verdicts()
    for gap in gaps:
        if gap["object_file"] and (places := made.get(gap["short_name"].rpartition("::")[0])):
            path, line = os.path.normpath(root / gap["object_file"]), gap["object_line"]
            if any(file == path and abs(at - line) <= STATEMENT_LINES for file, at in places):
                verdicts.right += 1
            else:
                verdicts.wrong.append(gap)
    return verdicts
