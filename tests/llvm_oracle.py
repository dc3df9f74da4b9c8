"""What llvm-cov says, and what covlap says, as plain values to compare. Each is a dictionary from
a kind of record to a dictionary whose keys start with the file's path."""

import json
import os
import subprocess
from collections import Counter

KINDS = ("lines", "regions", "branches", "terms")
CODE_REGION, EXPANSION, SKIPPED = 0, 1, 2


def exports(tools, programs, profiles, scratch):
    """llvm-cov's tracefile and JSON. `tools` is a tool's path, with {} for cov or profdata."""
    merged = f"{scratch}/oracle.profdata"
    subprocess.run([tools.format("profdata"), "merge", *profiles, "-o", merged], check=True)
    command = [tools.format("cov"), "export", f"-instr-profile={merged}", programs[0]]
    command += [f"-object={program}" for program in programs[1:]]
    return [
        subprocess.run([*command, flag], check=True, capture_output=True, text=True).stdout
        for flag in ("-format=lcov", "-skip-expansions")
    ]


def tracefile_lines(tracefile):
    """A file that units spell in two ways has two sections, which add up."""
    lines = Counter()
    for row in tracefile.splitlines():
        if row.startswith("SF:"):
            path = os.path.normpath(row[3:])
        elif row.startswith("DA:"):
            line, count = map(int, row[3:].split(","))
            lines[path, line] += count
    return lines


def add_function(function, found):
    paths = [os.path.normpath(path) for path in function["filenames"]]
    uses = {}
    for *place, count, file, expanded, kind in function["regions"]:
        if kind == CODE_REGION:
            found["regions"][(paths[file], *place)] += count
        elif kind == EXPANSION:
            uses[expanded] = (place[0], place[1], file)
    for line, column, _, _, true, false, file, *_ in function.get("branches", []):
        while file in uses:
            line, column, file = uses[file]
        if file == 0:
            found["branches"][paths[0], line, column, "true"] += true
            found["branches"][paths[0], line, column, "false"] += false
    for record in function.get("mcdc_records", []):
        terms = next(field for field in record if isinstance(field, list))
        found["terms"][paths[0], "count"] += len(terms)
        found["terms"][paths[0], "covered"] += sum(terms)


def from_llvm_cov(tracefile, export):
    found = {kind: Counter() for kind in KINDS}
    found["lines"] = tracefile_lines(tracefile)
    for function in json.loads(export)["data"][0]["functions"]:
        add_function(function, found)
    return found


def skipped_lines(export):
    """Those that #if took out of some function."""
    return {
        (os.path.normpath(function["filenames"][file]), line)
        for function in json.loads(export)["data"][0]["functions"]
        for first, _, last, _, _, file, _, kind in function["regions"]
        if kind == SKIPPED
        for line in range(first, last + 1)
    }


def from_covlap(document):
    found = {kind: Counter() for kind in KINDS}
    for file in json.loads(document)["files"]:
        path = file["path"]
        found["lines"].update({(path, line["line"]): line["hits"] for line in file["lines"]})
        for region in file.get("regions", []):
            place = (region[key] for key in ("line", "column", "end_line", "end_column"))
            found["regions"][(path, *place)] += region["hits"]
        for arm in file["branches"]:
            sense = "true" if "if_true" in arm["flags"] else "false"
            found["branches"][path, arm["line"], arm["column"], sense] += arm["hits"]
        for outcome in file["conditions"]:
            found["terms"][path, "count"] += outcome["sense"]
            found["terms"][path, "covered"] += outcome["sense"] and outcome["hits"] > 0
    return found


def differences(ours, theirs, kind):
    """key -> (ours, theirs). Only a line or a region differs by being absent rather than 0."""
    absent = None if kind in ("lines", "regions") else 0
    pairs = (
        (key, (ours[kind].get(key, absent), theirs[kind].get(key, absent)))
        for key in ours[kind].keys() | theirs[kind].keys()
    )
    return {key: pair for key, pair in pairs if pair[0] != pair[1]}
