"""Which files a change is matched to, what exclusions do to it, and its gates."""

import pytest

from change_support import CATEGORIES, adds_lines, categories, numbered, text_of, tracefile


def summary(covlap, current, diff=None, baseline=None):
    command = ["summary", covlap.write("new.info", tracefile(current))]
    if diff is not None:
        command += ["--patch", covlap.write("change.diff", diff)]
    if baseline is not None:
        command += ["--baseline", covlap.write("old.info", tracefile(baseline))]
    return command


def test_tables(covlap):
    current = {"a.c": {1: 0, 2: 0, 4: 0, 5: 1, 6: 0, 7: 1}, "b.c": {1: 1}}
    baseline = {"a.c": {1: 1, 3: 0}, "b.c": {1: 1}}
    tables = covlap.tables(*summary(covlap, current, adds_lines("a.c", 2, 4), baseline))
    assert [row["category"] for row in tables["change"]] == CATEGORIES
    assert categories(tables) == {"LBC": 1, "UNC": 2, "GNC": 1, "UIC": 1, "GBC": 1, "CBC": 1}
    [patch], [file] = (
        [{key: value for key, value in row.items() if value is not None} for row in tables[name]]
        for name in ("patch", "changed_files")
    )
    assert patch == {"lines_hit": 1, "lines_found": 3, "lines_percent": 100 / 3}
    assert file == {**patch, "name": "a.c", "lost": 1, "gained": 1, "uncovered": "1-4, 6"}
    assert len(tables["files"]) == 2 and tables["total"][0]["lines_found"] == 7


def test_a_baseline_alone_takes_every_line_as_unchanged(covlap):
    command = summary(covlap, {"a.c": {1: 0, 2: 1}, "c.c": {1: 0}}, None, {"a.c": {1: 1, 2: 1}})
    assert categories(covlap.tables(*command)) == {"LBC": 1, "CBC": 1, "UIC": 1}
    assert "a.c:1: 1 line lost" in covlap(*command, "--fail-on-lost", status=3).stderr


def test_a_baseline_line_is_excluded_where_it_is_now(covlap):
    lines = ["line 1", "line 2", "b // LCOV_EXCL_LINE", "c", "d // LCOV_EXCL_LINE", "e"]
    covlap.write("a.c", text_of(lines))
    current = {"a.c": {3: 0, 4: 1, 6: 0}}
    baseline = {"a.c": {1: 1, 2: 1, 3: 1, 4: 1}}
    command = summary(covlap, current, adds_lines("a.c", 1, 2), baseline)
    assert categories(covlap.tables(*command)) == {"CBC": 1, "LBC": 1}
    assert categories(covlap.tables(*command, "--no-markers")) == {"CBC": 1, "LBC": 2, "ECB": 1}


@pytest.mark.parametrize("checkout", ["beside", "inside", "/no/such/builds/42", "C:\\ci"])
def test_a_baseline_from_another_checkout(covlap, checkout):
    top = {"beside": covlap.folder / "old", "inside": covlap.folder / "new" / ".base"}.get(checkout)
    names = ["util.c", "src/util.c", "lib/src/util.c", "vendor/x.c"]
    for name in names:
        covlap.write(f"new/{name}", numbered(4))
        if top:
            covlap.write(top / name, numbered(4))
    current = {covlap.folder / "new" / name: {i + 1: 0} for i, name in enumerate(names)}
    baseline = {f"{top or checkout}/{name}": {i + 1: 1} for i, name in enumerate(names)}
    command = summary(covlap, current, None, baseline) + ["--root", "new"]
    assert categories(covlap.tables(*command)) == {"LBC": 4}
    assert categories(covlap.tables(*command, "--exclude", "vendor/*")) == {"LBC": 3}
    assert categories(covlap.tables(*command, "--include", "src/*")) == {"LBC": 1}


def test_both_runs_from_other_machines(covlap):
    current = {"/ci/2/src/a.c": {1: 1, 2: 0}, "/ci/2/a.c": {1: 1}}
    baseline = {"/ci/1/src/a.c": {1: 1}, "/ci/1/a.c": {1: 0}, "/ci/1/gone.c": {1: 1}}
    diff = adds_lines("src/a.c", 1, 1) + "--- a/gone.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    tables = covlap.tables(*summary(covlap, current, diff, baseline))
    assert categories(tables) == {"GNC": 1, "LBC": 1, "GBC": 1, "DCB": 1}


def test_a_shared_base_name_is_not_the_same_file(covlap):
    for name in ("main.c", "x/util.c", "y/util.c", "util.c"):
        covlap.write(name, numbered(2))
    current = {"main.c": {1: 1}, "x/util.c": {1: 0}}
    baseline = {"main.c": {1: 1}, "y/util.c": {1: 1}}
    command = summary(covlap, current, adds_lines("util.c", 1, 1), baseline)
    assert categories(covlap.tables(*command)) == {"CBC": 1, "UIC": 1, "ECB": 1}


def test_the_patch_gate_passes_on_equal(covlap):
    current = {"a.c": {line: int(line <= 29) for line in range(1, 101)}}
    command = summary(covlap, current, adds_lines("a.c", 1, 120)) + ["--fail-under-patch"]
    covlap(*command, "29")
    result = covlap(*command, "29.001", status=3)
    assert "29 of 100 covered (29.0%), under 29.001%" in result.stderr
    assert "new and uncovered" in result.stdout


@pytest.mark.parametrize(
    "diff",
    ["", adds_lines("README.md", 1, 3), adds_lines("src/a.c", 2, 1), adds_lines("src/a.h", 1, 1),
     adds_lines("tests/t.c", 1, 1), "Binary files a/x.png and b/x.png differ\n"],
    ids=["empty", "document", "comment", "header", "excluded", "binary"],
)
def test_a_change_without_code_passes(covlap, diff):
    covlap.write("src/a.c", numbered(3))
    covlap.write("src/a.h", numbered(3))
    command = summary(covlap, {"src/a.c": {1: 0}}, diff)
    result = covlap(*command, "--fail-under-patch", "100", "--exclude", "tests/*")
    assert "adds no measured code" in result.stdout
    assert "src/a.h" not in result.stderr


@pytest.mark.parametrize(
    "paths", [["/ci/source/a.c"], ["source/a.c"], ["a.c"], ["/ci/1/src/a.c", "/ci/2/src/a.c"]]
)
def test_a_path_mismatch_fails_the_gate(covlap, paths):
    diff = adds_lines("README.md", 1, 1) + adds_lines("src/a.c", 1, 1)
    command = summary(covlap, {path: {1: 1} for path in paths}, diff)
    notice = covlap(*command).stderr
    failure = covlap(*command, "--fail-under-patch", "0", "--quiet", status=3).stderr
    for message in (notice, failure):
        assert "it has src/a.c" in message and paths[0] in message


def test_coverage_that_could_be_of_a_changed_file_fails_the_gate(covlap):
    for name in ("main.c", "x/util.c", "y/util.c"):
        covlap.write(name, numbered(1))
    diff = adds_lines("main.c", 1, 1) + adds_lines("x/util.c", 1, 1)
    command = summary(covlap, {"main.c": {1: 1}, "/ci/util.c": {1: 0}}, diff)
    failure = covlap(*command, "--fail-under-patch", "90", "-q", status=3).stderr
    assert "it has x/util.c, and the coverage has /ci/util.c" in failure


@pytest.mark.parametrize("with_source", [False, True])
def test_a_diff_from_above_the_root(covlap, with_source):
    covlap.write("part/src/a.c" if with_source else "part/empty", numbered(1))
    command = summary(covlap, {"src/a.c": {1: 0}}, adds_lines("part/src/a.c", 1, 1))
    assert categories(covlap.tables(*command, "--root", "part")) == {"UNC": 1}


def test_a_baseline_of_other_files_fails_the_gate(covlap):
    command = summary(covlap, {"a.c": {1: 1}}, None, {"/ci/b.c": {1: 1}})
    assert "it has /ci/b.c" in covlap(*command, "--fail-on-lost", "-q", status=3).stderr


@pytest.mark.parametrize(
    "options",
    ["--fail-under-patch 50", "--fail-on-lost", "--patch p --since HEAD", "--patch - --baseline -",
     "--patch p --patch q"],
)
def test_bad_usage(covlap, options):
    assert options.split()[0] in covlap("summary", "a.info", *options.split(), status=2).stderr
