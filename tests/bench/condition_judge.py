"""Judges each gap's `condition` and `needs` by clang's counts of true and false."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

Row = dict[str, Any]
Counts = tuple[int, int]  # true, false

NEARBY_LINES = 25
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.S)


def squeeze(text: str) -> str:
    return re.sub(r"\s+", "", COMMENT.sub("", text))


def bare(text: str) -> str:
    while text.startswith("(") and split(text[1:-1], "\0") is not None and text.endswith(")"):
        text = text[1:-1]
    return text


def split(text: str, operator: str) -> Optional[list[str]]:
    """At the operator outside brackets; None if they are unbalanced."""
    parts, depth, start = [], 0, 0
    for token in re.finditer(r"""'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|&&|\|\||.""", text):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0:
            return None
        if depth == 0 and token[0] == operator:
            parts.append(text[start : token.start()])
            start = token.end()
    return parts + [text[start:]]


class Operands:
    """clang's branch regions, by file and text."""

    def __init__(self, export: Row) -> None:
        self.known: dict[tuple[str, str], dict[int, Counts]] = defaultdict(dict)
        for file in export["data"][0]["files"]:
            if not Path(file["filename"]).is_file():
                continue
            lines = Path(file["filename"]).read_text(encoding="latin-1").split("\n")
            for first, column, last, end, true, false, *_ in file["branches"]:
                text = "\n".join(lines[first - 1 : last])
                text = text[column - 1 : len(text) - len(lines[last - 1]) + end - 1]
                places = self.known[file["filename"].rpartition("/src/")[2], bare(squeeze(text))]
                before = places.get(first, (0, 0))
                places[first] = before[0] + true, before[1] + false

    def counts(self, file: str, line: int, text: str) -> Optional[Counts]:
        text = bare(text)
        for operator in "||", "&&":
            parts = split(text, operator) or []
            if len(parts) > 1:
                each = [self.counts(file, line, part) for part in parts]
                found = [counts for counts in each if counts]
                if len(found) < len(parts):
                    return None
                if operator == "||":
                    return sum(true for true, _ in found), found[-1][1]
                return found[-1][0], sum(false for _, false in found)
        places = self.known.get((file.rpartition("/src/")[2], text), {})
        near = min(places, key=lambda at: abs(at - line), default=-NEARBY_LINES)
        if abs(near - line) < NEARBY_LINES:
            return places[near]
        if text.startswith("!(") and (inner := self.counts(file, line, text[1:])):
            return inner[1], inner[0]
        return None


@dataclass
class Verdicts:
    given: int = 0
    missing: list[Row] = field(default_factory=list)
    right: int = 0
    wrong: list[Row] = field(default_factory=list)


def judge(operands: Operands, gaps: list[Row]) -> Verdicts:
    """A condition that a macro writes, or that clang's build never evaluated, cannot be judged."""
    verdicts = Verdicts()
    for gap in gaps:
        if gap["kind"] == "branch" and re.match(
            r"(} *)?(else )?(if|while|for)\b", gap["guard"] or ""
        ):
            if gap["condition"]:
                verdicts.given += 1
            else:
                verdicts.missing.append(gap)
        if gap["needs"] not in ("true", "false"):
            continue
        counts = operands.counts(
            "/" + gap["guard_file"], gap["guard_line"], squeeze(gap["condition"])
        )
        if counts and sum(counts) > 0:
            if counts[gap["needs"] == "false"] == 0:
                verdicts.right += 1
            else:
                verdicts.wrong.append(gap)
    return verdicts
