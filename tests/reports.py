"""Recorded reports, and covlap's JSON as plain values to compare."""

import json

from support import DATA

PRODUCERS = DATA / "producers"
KINDS = ("lines", "functions", "branches")


def merged(covlap, *arguments, **options):
    """The inputs as covlap's JSON."""
    return json.loads(covlap("merge", *arguments, "--format", "json", **options).stdout)


def files(covlap, *arguments, **options):
    """Base name -> that file's object in covlap's JSON."""
    found = merged(covlap, *arguments, **options)["files"]
    return {file["path"].rsplit("/", 1)[-1]: file for file in found}


def totals(covlap, *arguments, kinds=KINDS):
    """(hit, found) for each kind."""
    found = merged(covlap, *arguments)["totals"]
    return [(found[kind]["hit"], found[kind]["found"]) for kind in kinds]


def lines(file):
    return {line["line"]: line["hits"] for line in file["lines"]}


def functions(file):
    return {function["symbol"]: (function.get("line"), function["hits"])
            for function in file["functions"]}


def arms(file, line):
    return [arm["hits"] for arm in file["branches"] if arm["line"] == line]


def outcomes(file, line):
    """(decision, term, sense) -> hits"""
    return {(item["decision"], item["term"], item["sense"]): item["hits"]
            for item in file["conditions"] if item["line"] == line}


def refusal(covlap, content, *arguments):
    """What covlap says about a malformed input."""
    covlap.write("bad", content)
    return covlap("merge", "bad", *arguments, status=1).stderr
