"""report --also and --history."""

import re
from xml.etree import ElementTree

import pytest

from change_support import adds_lines, numbered, tracefile

HEADING = (
    "time lines_hit lines_found functions_hit functions_found branches_hit branches_found "
    "conditions_hit conditions_found"
)
HISTORY = f"covlap-history 1\n{HEADING}\n1600000000 1 4 0 0 0 0 0 0\n"


@pytest.fixture
def report(covlap):
    covlap.write("a.c", numbered(4))
    covlap.write("a.info", tracefile({"a.c": {1: 1, 2: 1, 3: 0}}))
    return lambda *options, **keywords: covlap("report", "a.info", *options, **keywords)


def test_also_writes_what_merge_does(covlap, report):
    covlap.write("a.folded", "main;f 3\n")
    formats = ["lcov", "lcov2", "cobertura", "sonarqube", "json", "folded"]
    report("a.folded", *(f"--also={name}=out/x=y.{name}" for name in formats))
    for name in formats:
        merged = covlap("merge", "a.info", "a.folded", "--format", name).stdout
        assert merged and (covlap.folder / f"out/x=y.{name}").read_text() == merged, name


def test_split_size(covlap):
    covlap.write("a.info", tracefile({f"f{i}.c": {1: 1} for i in range(60)}))
    covlap("report", "a.info", "--also", "cobertura=xml/c.xml", "--split-size", "4K")
    parts = list((covlap.folder / "xml").iterdir())
    assert len(parts) > 1 and all(part.stat().st_size <= 4096 for part in parts)
    assert sum(len(ElementTree.parse(part).findall(".//class")) for part in parts) == 60


@pytest.mark.parametrize(
    "options, message",
    [
        ("--also xml=a", "the formats are markdown, badge, lcov"),
        ("--also markdown", "FORMAT=FILE"),
        ("--also markdown=", "FORMAT=FILE"),
        ("--also markdown=a --also badge=./a", "two outputs"),
        ("--also markdown=a --history a", "two outputs"),
        ("--split-size 10X", "a size such as"),
        ("--split-size 99999999999G", "a size such as"),
        ("--history -", "needs a file"),
    ],
)
def test_bad_usage_writes_nothing(covlap, report, options, message):
    assert message in report(*options.split(), status=2).stderr
    assert not (covlap.folder / "coverage-report").exists()


def test_markdown(covlap, report):
    covlap.write("p", adds_lines("a.c", 2, 2))
    covlap.write("old.info", tracefile({"a.c": {1: 0}}))
    change = ["--patch", "p", "--baseline", "old.info", "--fail-under-patch", "60"]
    report(*change, "--also", "markdown=s.md", status=3)
    text = (covlap.folder / "s.md").read_text()
    assert "| lines | 2 | 3 | **66.7%** |" in text
    assert "**50.0%** of the added lines" in text and "**+66.67** points from 0.0%" in text
    assert "| a.c | 1 of 2 (50.0%) | 0 | 3 |" in text
    assert "### Failed gates" in text and "| a.c:3 |  | no branch record says why | 1 | 0 |" in text


def test_markdown_is_bounded_and_keeps_names_as_text(covlap):
    names = [f"<img>|[x](y)/{'<é&/' * 300}{i}.c" for i in range(200)]
    covlap.write("a.info", tracefile({name: {n: n % 2 for n in range(1, 99)} for name in names}))
    covlap.write("p", "".join(adds_lines(name, 1, 99) for name in names))
    options = ["--patch", "p", "--fail-under-file", "99", "--title=<b>", "--also=markdown=s.md"]
    covlap("report", "a.info", *options, status=3)
    text = (covlap.folder / "s.md").read_text()
    assert len(text) < 65536 and "lists 180 more" in text and "\ufffd" not in text
    assert not re.search(r"(?<!\\)(<img|<b>|\[x\])", text)


def test_badge(covlap, report):
    colours = set()
    for medium, high in ((10, 20), (10, 90), (80, 90)):
        report("--also", "badge=b.svg", "--medium-rate", medium, "--high-rate", high)
        badge = ElementTree.parse(covlap.folder / "b.svg")
        assert [text.text for text in badge.findall(".//{*}text")] == ["coverage", "66.7%"]
        colours.add(badge.find("{*}rect").get("fill"))
    assert len(colours) == 3 and all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours)


def test_both_come_from_templates(covlap, report):
    covlap.write("mine/summary.md", "{{#totals}}{{metric}}={{percent}}{{/totals}}")
    report("--templates", "mine", "--also", "markdown=s.md")
    assert (covlap.folder / "s.md").read_text() == "lines=66.7"


def test_history_grows_even_when_a_gate_fails(covlap, report):
    report("--history", "new/h")
    report("--history", "new/h", "--fail-under-lines=99", env={"SOURCE_DATE_EPOCH": "5"}, status=3)
    rows = ["1700000000 2 3 0 0 0 0 0 0", "5 2 3 0 0 0 0 0 0"]
    stored = (covlap.folder / "new/h").read_text().splitlines()
    assert stored == ["covlap-history 1", HEADING, *rows]


@pytest.mark.parametrize(
    "text",
    [HISTORY, "\ufeff" + HISTORY.replace("\n", "\r\n\r\n"), HISTORY.replace(" ", "\t")[:-1]],
    ids=["plain", "windows", "tabs"],
)
def test_history_is_drawn(covlap, report, text):
    report("--history", covlap.write("h", text))
    assert (covlap.folder / "h").read_text() == HISTORY + "1700000000 2 3 0 0 0 0 0 0\n"
    page = (covlap.folder / "coverage-report/index.html").read_text()
    assert "<span>25.0</span> <span>66.7</span>" in page and "2020-09-13 12:26 UTC: 25.0%" in page


@pytest.mark.parametrize(
    "text, message",
    [
        (HISTORY.replace("history 1", "history 2"), "h:1: history version 2 is from a newer"),
        ("my notes\n", "h:1: not a history file"),
        (HISTORY.replace("time", "date"), "h:2: expected the heading"),
        (HISTORY[:-5], "h:3: expected a time"),
        (HISTORY.replace(" 1 4", " 5 4"), "h:3: expected a time"),
    ],
    ids=["newer", "foreign", "heading", "cut", "impossible"],
)
def test_a_bad_history_is_left_alone(covlap, report, text, message):
    assert message in report("--history", covlap.write("h", text), status=1).stderr
    assert (covlap.folder / "h").read_text() == text
    assert not (covlap.folder / "coverage-report").exists()


def test_files_may_lie_inside_the_site(covlap, report):
    for _ in range(2):
        report("-o", "site", "--history", "site/history", "--also", "badge=site/badge.svg")
    assert len((covlap.folder / "site/history").read_text().splitlines()) == 4
    assert (covlap.folder / "site/badge.svg").exists()
