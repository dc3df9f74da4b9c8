"""Diffs as git and diff -u write them, against the edits that produced them."""

import gzip
import random
import shutil
from collections import Counter

import pytest

from change_support import (
    GIT_ENV,
    adds_lines,
    categories,
    commit,
    git,
    numbered,
    text_of,
    tracefile,
)
from support import Covlap, need, run

UNCHANGED = {
    (None, False): "UIC",
    (None, True): "GIC",
    (False, None): "EUB",
    (False, False): "UBC",
    (False, True): "GBC",
    (True, None): "ECB",
    (True, False): "LBC",
    (True, True): "CBC",
}

# Content that looks like the diff's own syntax once it has a mark in front.
SHAPES = ["int v{};", "-- a/x{}", "++ b/x{}", "@@ -{} +1 @@", "\\ {}", "diff --git {}", "\tx{}"]
NAMES = ["src/plain.c", "src/two words.c", "src/café.c", 'a/quo"te.c', "b/util.c", "util.c"]


class Project:
    """Every line's text is unique and lines never move, so there is one right diff."""

    def __init__(self, folder, seed):
        self.folder = folder
        self.random = random.Random(seed)
        self.serial = 0
        self.files = {name: self.fresh_lines(40) for name in NAMES + ["gone.c", "src/old.c"]}

    def fresh_lines(self, count):
        self.serial += count
        return [self.random.choice(SHAPES).format(self.serial - i) for i in range(count)]

    def edit(self):
        for lines in self.files.values():
            for _ in range(self.random.randrange(4)):
                at = self.random.choice([0, len(lines), self.random.randrange(len(lines))])
                lines[at : at + self.random.randrange(3)] = self.fresh_lines(
                    self.random.randrange(3)
                )

    def save(self):
        for path in self.folder.rglob("*.c"):
            path.unlink()
        for name, lines in self.files.items():
            text = text_of(lines).replace("\n", "\r\n" if name == "util.c" else "\n")
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def measure(self):
        """Random coverage: whether each line, by its text, was hit; and the tracefile's lines."""
        hit = {
            line: self.random.choice([None, False, True])
            for lines in self.files.values()
            for line in lines
        }
        return hit, {
            name: {i + 1: int(hit[line]) for i, line in enumerate(lines) if hit[line] is not None}
            for name, lines in self.files.items()
        }


def expected_categories(before, after):
    counts = Counter()
    for line in before.keys() | after.keys():
        if line not in before:
            counts[{True: "GNC", False: "UNC"}.get(after[line])] += 1
        elif line not in after:
            counts[{True: "DCB", False: "DUB"}.get(before[line])] += 1
        else:
            counts[UNCHANGED.get((before[line], after[line]))] += 1
    del counts[None]
    return dict(counts)


def changed_project(top, seed, rename):
    """A repository in `new` with three commits on top of the checkout in `old`."""
    project = Project(top / "new", seed)
    project.save()
    shutil.copytree(top / "new", top / "old")
    (top / "new" / "logo.png").write_bytes(b"\0one")
    commit(project.folder)
    before, old_lines = project.measure()
    project.files["src/fresh.c"] = project.fresh_lines(9)
    for step in range(3):
        project.edit()
        if step == 1:
            del project.files["gone.c"]
            (top / "new" / "logo.png").write_bytes(b"\0two")
        if step == 1 and rename:
            project.files["lib/moved.c"] = project.files.pop("src/old.c")
        project.save()
        commit(project.folder, f"step {step}\n\n--- not a file\n- nor a hunk\n")
    after, new_lines = project.measure()
    (top / "old.info").write_text(tracefile({top / "old" / n: v for n, v in old_lines.items()}))
    (top / "new.info").write_text(tracefile({top / "new" / n: v for n, v in new_lines.items()}))
    return expected_categories(before, after)


def measured(top, *options, **keywords):
    covlap = Covlap(top / "new")
    tables = covlap.tables(
        "summary", "../new.info", "--baseline", "../old.info", "--strict", *options, **keywords
    )
    return categories(tables)


@pytest.mark.parametrize("seed", range(4))
def test_what_git_writes(tmp_path, seed):
    expected = changed_project(tmp_path, seed, rename=True)
    assert len(expected) == 12
    for command in (
        "diff HEAD~3",
        "diff -U0 HEAD~3",
        "diff -U1 --binary --stat -p HEAD~3",
        "diff --no-prefix HEAD~3",
        "-c diff.mnemonicPrefix=true -c core.quotePath=false diff HEAD~3",
        "format-patch --stdout HEAD~3",
    ):
        diff = git(tmp_path / "new", *command.split())
        assert measured(tmp_path, "--patch", "-", input=diff, text=False) == expected, command
    assert measured(tmp_path, "--since", "HEAD~3", env=GIT_ENV) == expected
    shutil.rmtree(tmp_path / "old")
    assert measured(tmp_path, "--since", "HEAD~3", env=GIT_ENV) == expected


@pytest.mark.parametrize("seed", range(3))
def test_what_diff_writes(tmp_path, seed):
    expected = changed_project(tmp_path, seed, rename=False)
    shutil.rmtree(tmp_path / "new" / ".git")
    for command in (
        [need("diff"), "-ruN", "old", "new"],
        [need("diff"), "-rN", "-U0", "-p", tmp_path / "old", tmp_path / "new"],
    ):
        diff = run(*command, cwd=tmp_path, status=1, text=False).stdout
        assert measured(tmp_path, "--patch", "-", input=diff, text=False) == expected, command


DIFF = (
    "--- a.c.orig\t2024-01-02 03:04:05.000000000 +0000\n"
    "+++ a.c\t2024-01-02 03:04:06.000000000 +0000\n"
    "@@ -1,3 +1,4 @@ int main(void)\n one\n \n+three\n four\n"
    "@@ -10 +11,2 @@\n-last\n\\ No newline at end of file\n+last\n+more\n"
    "\\ No newline at end of file\n"
)


@pytest.fixture
def summarise(covlap):
    covlap.write("a.info", tracefile({"a.c": {1: 1, 3: 0, 4: 0, 11: 5, 12: 0}}))
    return lambda diff, **options: covlap(
        "summary", "a.info", "--patch", covlap.write("a.diff", diff).name, "--format=csv", **options
    )


@pytest.mark.parametrize(
    "diff",
    [
        DIFF,
        DIFF.replace("\n", "\r\n"),
        "\ufeff" + DIFF,
        DIFF.replace("\n \n", "\n\n"),
        DIFF.replace("\t", "    "),
        DIFF.rstrip(),
        "A title\n\n" + DIFF + "\n\n",
        DIFF.replace("+11,2", "+99,2"),
        gzip.compress(DIFF.encode(), mtime=0),
    ],
    ids=range(9),
)
def test_as_people_save_it(summarise, diff):
    assert summarise(diff).stdout.splitlines() == [
        "category,meaning,lines,branches,functions",
        "UNC,new and uncovered,2,,",
        "GNC,new and covered,1,,",
    ]


@pytest.mark.parametrize(
    "diff, message",
    [
        (DIFF[: DIFF.index("+three")], "a.diff:5: the diff is cut off"),
        (DIFF[: DIFF.index("@@")], "cut off before a hunk"),
        (DIFF.replace("+three\n", ""), "a.diff:7: the hunk of line 3"),
        (DIFF.replace(" four\n", " four\n+five\n"), "a.diff:8: the hunk before this line"),
        (DIFF.replace("-10", "-x"), "a.diff:8: bad hunk header"),
        (DIFF.replace("-10", "-4294967297"), "a.diff:8: bad hunk header"),
        (DIFF.replace("-10", "-1"), "overlaps"),
        (DIFF + DIFF, "a.c is changed a second time"),
        (DIFF[DIFF.index("@@") :], "a.diff:1: a hunk with no ---"),
        (DIFF.replace("+++ a.c", '+++ "a.c'), "a.diff:2: bad file name"),
        ("\x1b[1m" + DIFF, "colour codes"),
        (("diff --git a/a.c b/a.c\n" + DIFF).replace("\n", "\r"), "bare carriage return"),
        ("diff --cc a.c\n", "combined diff"),
        ("*** a.c\n--- b.c\n***************\n", "context diff"),
        ("3c3\n< a\n---\n> b\n", "not a unified diff"),
        (DIFF.encode("utf-16"), "UTF-"),
        (f"commit 1234567\n{DIFF}commit 89abcde\n", "several commits"),
    ],
    ids=range(17),
)
def test_bad_diffs_are_refused(summarise, diff, message):
    assert message in summarise(diff, status=1).stderr


def test_an_empty_diff_gets_a_notice(summarise):
    assert "the diff is empty" in summarise("").stderr


def test_diff_without_new_files_gets_a_notice(summarise):
    assert "diff -ruN" in summarise("Only in new: b.c\n" + DIFF).stderr


def test_a_diff_of_another_version_gets_a_notice(covlap):
    covlap.write("a.c", "an extra line\n" + numbered(5))
    covlap.write("a.info", tracefile({"a.c": {2: 1}}))
    result = covlap("summary", "a.info", "--patch", covlap.write("p", adds_lines("a.c", 2, 1)))
    assert "not where the diff puts them" in result.stderr and "a.c:2" in result.stderr


def test_since_from_a_subfolder_and_from_the_merge_base(covlap):
    top = covlap.folder
    covlap.write("sub/a.c", numbered(3))
    commit(top)
    git(top, "checkout", "-q", "-b", "topic")
    git(top, "checkout", "-q", "main")
    covlap.write("sub/a.c", "line 1\n")
    commit(top)
    git(top, "checkout", "-q", "topic")
    git(top, "config", "color.ui", "always")
    git(top, "config", "diff.relative", "true")
    covlap.write("sub/a.c", numbered(4))
    covlap.write("sub/untracked.c", numbered(1))
    covlap.write("c.info", tracefile({"a.c": {2: 1, 3: 1, 4: 0}, "untracked.c": {1: 0}}))
    command = ["summary", "c.info", "--root", "sub", "--since"]
    assert categories(covlap.tables(*command, "main", env=GIT_ENV)) == {"GNC": 2, "UNC": 1}
    assert categories(covlap.tables(*command, "main...", env=GIT_ENV)) == {"UNC": 1}
    assert "untracked.c" in covlap(*command, "main...", env=GIT_ENV).stderr
    assert "nowhere" in covlap(*command, "nowhere", env=GIT_ENV, status=1).stderr
    assert "takes a git revision" in covlap(*command[:-1], "--since=--stat", status=2).stderr
    assert "patch-empty" not in covlap(*command, "nowhere...", env=GIT_ENV, status=1).stderr
