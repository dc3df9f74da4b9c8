"""Markup, formulas and escape sequences in names and source, through every command and format."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest

from support import Covlap

ODD = '=cmd|"<img src=x>[a](b)\x1b[31m'
TABLE_COMMANDS = [
    "summary run.info",
    "summary run.info --by directory",
    "summary run.info --by function",
    "summary run.info --by test",
    "gaps run.info --all",
    "profile a.folded",
    "profile a.folded --view tree",
    "profile a.folded --view callers",
    "diff a.folded b.folded",
    "counters stat.json",
]


@pytest.fixture(scope="module")
def covlap(tmp_path_factory):
    covlap = Covlap(tmp_path_factory.mktemp("odd"))
    covlap.write(f"{ODD}/{ODD}.c", f"void f() {{\n{ODD} if (x) {{\n{ODD}\n}}}}\n")
    covlap.write("run.info", f"TN:{ODD}\nSF:{ODD}/{ODD}.c\nFN:1,4,{ODD}\nFNDA:1,{ODD}\n"
                 f"DA:1,1\nDA:2,1\nDA:3,0\nBRDA:2,0,{ODD},0\nBRDA:2,0,1,1\nend_of_record\n")
    covlap.write("a.folded", f"{ODD};{ODD}2 5\n{ODD} 1\n")
    covlap.write("b.folded", f"{ODD};{ODD}2 1\n{ODD} 7\n")
    row = {"interval": 0.1, "counter-value": "1.0", "unit": ODD, "event": ODD,
           "event-runtime": 1, "pcnt-running": 100.0}
    covlap.write("stat.json", json.dumps(row) + "\n")
    return covlap


def printed(covlap, command):
    result = covlap(*command.split())
    assert "img src=x" in result.stdout and "\x1b" not in result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("command", TABLE_COMMANDS)
def test_tables(covlap, command):
    printed(covlap, command)
    tables = json.loads(printed(covlap, command + " --format json"))
    assert any(ODD in str(cell) for rows in tables.values() for row in rows
               for cell in row.values())
    rows = list(csv.reader(io.StringIO(printed(covlap, command + " --format csv"))))
    assert {len(row) for row in rows} == {len(rows[0])}
    assert not any(field.lstrip().startswith("=") for row in rows for field in row)
    assert not re.search(r"<img|\[a\]\(|cmd\|", printed(covlap, command + " --format markdown"))


@pytest.mark.parametrize("form", ["gnu", "github", "sarif"])
def test_gaps_for_tools(covlap, form):
    printed(covlap, f"gaps run.info --format {form}")


@pytest.mark.parametrize("form", ["cobertura", "sonarqube"])
def test_xml(covlap, form):
    root = ElementTree.fromstring(printed(covlap, f"merge run.info --format {form}"))
    shown = ODD.replace("\x1b", "\u241b")
    assert any(f"{shown}/{shown}.c" in element.attrib.values() for element in root.iter())


@pytest.mark.parametrize("command", [
    "report run.info a.folded stat.json --tests --baseline b.folded --baseline run.info -o",
    "diff a.folded b.folded --html",
    "overlap a.folded b.folded --html",
    "overlap run.info a.folded --html",
])
def test_pages(covlap, tmp_path, command):
    result = covlap(*command.split(), tmp_path, "--title", ODD)
    pages = "".join(path.read_text() for path in tmp_path.rglob("*.html"))
    assert "&lt;img src=x&gt;" in pages and "<img src=x" not in pages
    assert "\x1b" not in pages + result.stdout + result.stderr
