"""What programs and stored files rely on, against releases as built from git.

Programs are promised what the last release did. Files from every release must open.
"""

import csv
import json
import re

import pytest

from change_support import adds_lines
from last_release import RELEASES, build_release
from support import DATA, PROGRAM, need, run


COMMANDS = """report summary gaps merge profile diff overlap counters templates run lcov genhtml
bazel"""
TABLES = """\
summary .
summary . --by directory
summary . --by function now.folded
summary tests.info --by test
summary . --patch change.diff --baseline old.info
summary . --fail-under-lines 100
gaps . --all now.folded
gaps . --fail-on-gaps
profile . now.folded
profile now.folded --view tree
profile now.folded --view callers
diff old.folded now.folded -F --fail-above 1
diff stat.csv stat.csv
overlap old.folded now.folded
overlap old.folded now.folded now.folded
overlap old.info now.folded
counters stat.csv
counters stat.csv --series
summary missing.info
summary . --no-such-option""".splitlines()
SITE = """. now.folded stat.csv --tests --patch change.diff --baseline old.info
--baseline old.folded --history history --also markdown=summary.md --also badge=badge.svg""".split()
SOURCE = """\
static int rare(int n) {
    return n * 3;
}
int main(int count, char **words) {
    if (count > 3)
        return rare(count);
    while (words && count-- > 0)
        words++;
    return 0;
}
"""
# The changelog has the upgrade step for each.
REMOVED_FLAGS = {"--sample-lines"}

every_release = pytest.mark.parametrize("release", RELEASES, indirect=True, ids=lambda c: c[:7])


@pytest.fixture(scope="session")
def built():
    return {}


@pytest.fixture
def release(request, built, tmp_path_factory):
    commit = getattr(request, "param", RELEASES[0])
    if commit not in built:
        folder = tmp_path_factory.mktemp("release")
        built[commit] = build_release(folder, "--disable-lto", "CFLAGS=-O0", commit=commit)
    return built[commit]


@pytest.fixture
def both(covlap, release):
    """Runners of the release and of today's program, in a small project."""
    covlap.write("a.c", SOURCE)
    run(need("gcc"), "--coverage", "a.c", "-o", "a", cwd=covlap.folder)
    run("./a", cwd=covlap.folder)
    covlap.write("old.info", "SF:a.c\nFN:1,rare\nFNDA:1,rare\nDA:1,1\nDA:2,1\nend_of_record\n")
    covlap.write("tests.info", (DATA / "tracefiles" / "si-scheduler.info").read_text())
    covlap.write("old.folded", "main;rare 25\nmain 75\n")
    covlap.write("now.folded", "main;rare 75\nmain;other 25\n")
    covlap.write("stat.csv", "1.0,5,,cs,9,100.00,,\n2.0,7,,cs,9,100.00,,\n")
    covlap.write("change.diff", adds_lines("a.c", 6, 1).replace("line 6", SOURCE.splitlines()[5]))
    env = {"SOURCE_DATE_EPOCH": "1700000000"}
    return [
        lambda *words, program=program, status=0: run(
            program, *words, cwd=covlap.folder, env=env, status=status
        )
        for program in (release, PROGRAM)
    ]


@pytest.mark.parametrize("command", COMMANDS.split())
def test_flags_and_their_choices_stay(both, command):
    old, new = (
        set(re.findall(r"(?<![\w-])--?\w[\w-]*|(?<=\|)[\w-]+", program(command, "--help").stdout))
        for program in both
    )
    assert old and old - new <= REMOVED_FLAGS


@pytest.mark.parametrize("command", TABLES)
def test_exit_status_tables_and_columns_stay(both, command):
    old, new = (program(*command.split(), "--format", "json", status=None) for program in both)
    assert new.returncode == old.returncode
    if old.returncode in (1, 2):
        return
    tables = json.loads(new.stdout)
    for name, rows in json.loads(old.stdout).items():
        assert len(tables[name]) == len(rows)
        for before, now in zip(rows, tables[name]):
            assert list(now.items())[: len(before)] == list(before.items())
    old, new = (
        program(*command.split(), "--format", "csv", status=None).stdout for program in both
    )
    before, now = (next(csv.reader(text.splitlines())) for text in (old, new))
    assert now[: len(before)] == before


def with_tags(tracefile):
    """Tags fall-through arms with `f`, as releases did, in place of the comment on them."""
    lines = []
    for line in tracefile.splitlines(keepends=True):
        if not line.startswith("#fallthrough:"):
            lines.append(line)
            continue
        for back, digit in enumerate(reversed(line.split(":")[1].strip()), 1):
            if digit == "1":
                lines[-back] = lines[-back].replace(",", ",f", 1)
    return "".join(lines)


@every_release
@pytest.mark.parametrize("form", ["json", "lcov", "lcov2"])
def test_merged_files_open_whole(both, form):
    old, new = both
    old("merge", ".", "tests.info", "--tests", "--format", form, "-o", "stored")
    again = ("merge", "stored", "--tests", "--format", "lcov2")
    assert with_tags(new(*again).stdout) == old(*again).stdout


def test_stored_tests_open_whole(both):
    old, new = both
    old("run", "--name", "few", "--", "./a")
    old("run", "--name", "many", "--", "./a", "1", "2", "3", status=12)
    again = ("merge", "coverage-data", "--tests", "--format", "lcov2")
    assert "TN:many" in old(*again).stdout and with_tags(new(*again).stdout) == old(*again).stdout


@every_release
def test_accepted_gaps_still_hold(both, covlap):
    old, new = both
    old("gaps", ".", "--write-accepted", "gaps.txt")
    stored = covlap.folder / "gaps.txt"
    entry = r"(?m)^[0-9a-f]{12} .*"
    stored.write_text(re.sub(entry, r"\g<0> # needs four words", stored.read_text(), count=1))
    new("gaps", ".", "--fail-on-gaps", status=3)
    new("gaps", ".", "--accepted", "gaps.txt", "--fail-on-gaps", "--write-accepted", "gaps.txt")
    assert "# needs four words" in stored.read_text()
    new("gaps", ".", "--accepted", "gaps.txt", "--fail-on-gaps")


@every_release
def test_history_and_configuration_carry_on(both, covlap):
    covlap.write("covlap.conf", "exclude-functions = rare\n[report]\nhistory = h\ntitle = Kept\n")
    for program in both:
        program("report", ".")
    *_, before, now = (covlap.folder / "h").read_text().splitlines()
    assert before == now
    assert "Kept" in (covlap.folder / "coverage-report/index.html").read_text()


@every_release
def test_each_variable_of_the_releases_templates_still_has_a_value(both, covlap):
    """Each variable is wrapped so that the pages show which ones gave any text."""
    both[0]("templates", "theme")
    for path in (covlap.folder / "theme").iterdir():
        if path.suffix in (".html", ".md", ".svg"):
            wrapped = rf"⟦{path.name}:\1=\g<0>⟧"
            path.write_text(re.sub(r"\{\{\{?([\w.]+)\}\}\}?", wrapped, path.read_text()))
    valued = []
    for program, site in zip(both, ("old", "new")):
        program("report", *SITE, "--templates", "theme", "-o", site)
        pages = [
            *(covlap.folder / site).rglob("*.html"),
            *covlap.folder.glob("*.md"),
            *covlap.folder.glob("*.svg"),
        ]
        valued.append(
            {name for page in pages for name in re.findall(r"⟦([\w.:-]+)=(?!⟧)", page.read_text())}
        )
    assert len(valued[0]) > 150 and valued[0] - valued[1] == set()
