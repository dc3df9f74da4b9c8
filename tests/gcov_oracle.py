"""What gcov and llvm-cov count, summed as docs/counting.md says, to compare with covlap."""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Counts:
    """Every key starts with the file."""

    lines: Counter[tuple[str, int]] = field(default_factory=Counter)
    functions: Counter[tuple[str, str]] = field(default_factory=Counter)
    branches: Counter[tuple[str, int, int]] = field(default_factory=Counter)
    # line, terms, decision, term, sense -> 1 if seen
    conditions: Counter[tuple[str, int, int, int, int, str]] = field(default_factory=Counter)

    def differences(self, other: "Counts") -> list[str]:
        """Also tells a count of 0 from a missing one, which Counter's == does not."""
        found = []
        for kind, ours in vars(self).items():
            theirs = getattr(other, kind)
            for key in sorted(ours.keys() | theirs.keys()):
                if ours.get(key) != theirs.get(key):
                    found.append(f"{kind} {key}: {ours.get(key)} against {theirs.get(key)}")
        return found


def file_key(path: str, folder: str, base_names: bool) -> str:
    return os.path.basename(path) if base_names else os.path.normpath(os.path.join(folder, path))


def add_row(counts: Counts, name: str, row: dict[str, Any]) -> None:
    line = row["line_number"]
    counts.lines[name, line] += max(row["count"], 0)
    for index, arm in enumerate(row["branches"]):
        counts.branches[name, line, index] += max(arm["count"], 0)
    earlier: Counter[int] = Counter()
    for decision in row.get("conditions", []):
        terms = decision["count"] // 2
        for sense, unseen in (("t", "not_covered_true"), ("f", "not_covered_false")):
            for term in range(terms):
                key = (name, line, terms, earlier[terms], term, sense)
                counts.conditions[key] |= int(term not in decision[unseen])
        earlier[terms] += 1


def from_gcov_json(documents: Iterable[dict[str, Any]], base_names: bool = False) -> Counts:
    """From the output of `gcov --json-format --branch-probabilities`."""
    counts = Counts()
    for document in documents:
        for source in document["files"]:
            folder = document.get("current_working_directory", "")
            name = file_key(source["file"], folder, base_names)
            for function in source["functions"]:
                counts.functions[name, function["name"]] += max(function["execution_count"], 0)
            for row in source["lines"]:
                add_row(counts, name, row)
    return counts


def from_gcov(files: Iterable[Path], gcov: str = "gcov", base_names: bool = False) -> Counts:
    """Runs gcov on each .gcda or .gcno by itself, since together they would share rows."""

    def document(path: Path) -> Any:
        command = [gcov, "--json-format", "--stdout", "--branch-probabilities", str(path)]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return from_gcov_json(map(document, files), base_names)


def from_llvm_text(texts: Iterable[str]) -> Counts:
    """From the output of `llvm-cov gcov -b -c -t`. Files are keyed by base name."""
    counts = Counts()
    name, line, arm = "", 0, 0
    for text in "\n".join(texts).splitlines():
        if match := re.match(r" *-: *0:Source:(.*)", text):
            name = os.path.basename(match[1])
        elif match := re.match(r" *(\d+|#####): *(\d+):", text):
            line, arm = int(match[2]), 0
            counts.lines[name, line] += int(match[1].strip("#") or 0)
        elif match := re.match(r"function (\S+) called (\d+)", text):
            counts.functions[name, match[1]] += int(match[2])
        elif match := re.match(r"branch +\d+ (?:taken (\d+)|never executed)", text):
            counts.branches[name, line, arm] += int(match[1] or 0)
            arm += 1
    return counts


def from_tracefile(text: str, base_names: bool = False) -> Counts:
    """From `covlap merge`, in either lcov format."""
    counts = Counts()
    name = ""
    for record in text.splitlines():
        tag, _, payload = record.partition(":")
        fields = payload.split(",")
        if tag == "SF":
            name = file_key(payload, "", base_names)
        elif tag == "DA":
            counts.lines[name, int(fields[0])] += int(fields[1])
        elif tag == "BRDA":
            counts.branches[name, int(fields[0]), int(fields[2])] += int(fields[3].strip("-") or 0)
        elif tag in ("FNDA", "FNA"):
            hits, *symbol = fields[tag == "FNA" :]
            counts.functions[name, ",".join(symbol)] += int(hits)
        elif tag == "MCDC":
            mark = fields[5].split()[0][1:] if fields[5].startswith("#") else "0"
            decision, term, *_ = map(int, [*mark.split("."), fields[4]])
            key = (name, int(fields[0]), int(fields[1]), decision, term, fields[2])
            counts.conditions[key] |= int(fields[3] != "0")
    return counts
