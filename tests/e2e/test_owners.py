"""Uncovered lines by author and by age, from git blame."""

import pytest

from change_support import GIT_ENV, git, text_of, tracefile
from support import run

NOW = 1700000000
DAY = 86400
BODY = ["void f(int x) {", "  if (x)", "    old();", "  done();", "}"]


def commit_as(folder, author, days_ago):
    git(folder, "add", "a.c")
    stamp = f"{NOW - days_ago * DAY} +0000"
    signature = f"{author} <{author.lower()}@example.test>"
    git(folder, "commit", "-q", "-m", "change", "--author", signature, "--date", stamp)
    return git(folder, "rev-parse", "HEAD").decode().strip()


@pytest.fixture
def project(covlap):
    """First wrote line 3 two years ago, and Second line 5 twenty days ago. Neither line ran."""
    git(covlap.folder, "init", "-q", "-b", "main")
    covlap.write("a.c", text_of(BODY))
    commit_as(covlap.folder, "First", 730)
    covlap.write("a.c", text_of([*BODY[:3], "  if (x > 9)", "    recent();", *BODY[3:]]))
    commit_as(covlap.folder, "Second", 20)
    covlap.write("run.info", tracefile({"a.c": {1: 1, 2: 1, 3: 0, 4: 1, 5: 0, 6: 1}}))
    return covlap


def lines_by(covlap, group, **options):
    rows = covlap.tables("summary", "run.info", "--by", group, **options)[group + "s"]
    return {
        row["name"]: (row["lines_hit"], row["lines_found"]) for row in rows if row["lines_found"]
    }


def test_by_author_and_by_age(project):
    assert lines_by(project, "author") == {"First": (3, 4), "Second": (1, 2)}
    assert lines_by(project, "age") == {"older": (3, 4), "up to a month": (1, 2)}


def test_the_mailmap_joins_names(project):
    project.write(".mailmap", "First <first@example.test> Second <second@example.test>\n")
    assert lines_by(project, "author") == {"First": (4, 6)}


def test_ignored_revisions_own_nothing(project):
    source = project.folder / "a.c"
    source.write_text(source.read_text().replace("  ", "\t"))
    project.write("ignored", commit_as(project.folder, "Formatter", 1) + "\n")
    assert "Formatter" in lines_by(project, "author")
    git(project.folder, "config", "blame.ignoreRevsFile", "ignored")
    assert lines_by(project, "author") == {"First": (3, 4), "Second": (1, 2)}


def test_uncommitted_and_untracked_lines_are_the_newest(project):
    source = project.folder / "a.c"
    source.write_text(source.read_text().replace("old()", "edited()"))
    project.write("new.c", "int x;\n")
    with open(project.folder / "run.info", "a") as data:
        data.write(tracefile({"new.c": {1: 1}}))
    assert lines_by(project, "author")["(not committed yet)"] == (1, 2)
    assert lines_by(project, "age")["up to a week"] == (1, 2)


def test_a_shallow_clone_is_not_one_authors_work(project):
    clone = project.folder / "clone"
    run("git", "clone", "-q", "--depth=1", project.folder.as_uri(), clone, env=GIT_ENV)
    (clone / "run.info").write_text((project.folder / "run.info").read_text())
    assert "[shallow-clone]" in project("summary", "run.info", "--by", "author", cwd=clone).stderr
    assert lines_by(project, "author", cwd=clone) == {"(before the shallow clone)": (4, 6)}


def test_a_cause_says_who_touched_it(project):
    causes = project.tables("gaps", "run.info", "--blame")["causes"]
    assert sorted((row["author"], row["changed"][:10]) for row in causes) == [
        ("First", "2021-11-14"),
        ("Second", "2023-10-25"),
    ]


def test_pages_show_names_and_no_addresses(project):
    project("report", "run.info", "--blame", "-o", "site")
    pages = {path.name: path.read_text() for path in (project.folder / "site").rglob("*.*")}
    source = next(text for name, text in pages.items() if name.startswith("a.c"))
    assert all("Second" in text for text in (pages["owners.html"], pages["gaps.html"], source))
    assert not any("example.test" in text for text in pages.values())


def test_git_is_not_asked_without_the_option(project):
    project("report", "run.info", "-o", "site")
    assert not any("Second" in path.read_text() for path in (project.folder / "site").rglob("*.*"))


def test_outside_a_repository_it_says_so(covlap):
    covlap.write("a.c", "int x;\n")
    covlap.write("run.info", tracefile({"a.c": {1: 1}}))
    ceiling = {"GIT_CEILING_DIRECTORIES": str(covlap.folder.parent)}
    assert "git" in covlap("summary", "run.info", "--by", "author", env=ceiling, status=1).stderr
