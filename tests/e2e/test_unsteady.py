"""--runs. The program's luck is an argument, so nothing here depends on any."""

import pytest

from support import need, run

SOURCE = """static int steal(int n) {
    return n + 1;
}

int main(int argc, char **argv) {
    int lucky = argv[1][0] == 'y', n = 0;
    if (lucky) {
        n = steal(n);
    } else {
        n = 2;
    }
    if (argc > 2)
        n++;
    if (argc > 9)
        n = 0;
    return n == 0;
}
"""


@pytest.fixture(
    params=[("gcc", "--coverage"), ("clang", "-fprofile-instr-generate", "-fcoverage-mapping")],
    ids=str,
)
def runs(covlap, request):
    """y1 was lucky, and n1 and n2 were not. `less` is a run without the test of line 13."""
    covlap.write("a.c", SOURCE)
    run(need(request.param[0]), *request.param[1:], "a.c", "-o", "a", cwd=covlap.folder)
    for folder in "y1", "n1", "n2":
        covlap("run", "-o", folder, "--name", "t", "./a", folder, "more")
    covlap("run", "-o", "less", "--name", "t", "./a", "y")
    return ("--runs", "y1", "n1", "n2")


def test_lines_are_listed_under_their_condition(covlap, runs):
    tables = covlap.tables("summary", *runs)
    rows = {row["line"]: row for row in tables["unsteady"]}
    assert {2, 8, 10} <= set(rows) <= {1, 2, 3, 8, 9, 10, 11}
    assert [
        (rows[line]["runs_hit"], rows[line]["runs"], rows[line]["needs"]) for line in (2, 8, 10)
    ] == [(1, 3, "true"), (1, 3, "true"), (2, 3, "false")]
    assert {(row["guard_line"], row["condition"]) for row in rows.values()} == {(7, "lucky")}
    assert tables["total"] == covlap.tables("summary", *runs[1:])["total"]
    assert "`lucky` was true in only 1 of 3 runs" in covlap("summary", *runs).stdout
    assert covlap("summary", *runs, "--format", "csv").stdout.startswith("file,line,runs_hit,runs")


def test_pages(covlap, runs):
    covlap("report", *runs, "-o", "site")
    site = covlap.folder / "site"
    assert "<code>lucky</code> was true in only 1 of 3 runs" in (site / "unsteady.html").read_text()
    assert any(">2 of 3 runs<" in page.read_text() for page in site.rglob("a.c*.html"))


SWITCH = """int main(int argc, char **argv) {
    int n = 0;
    switch (argc) {
    case 2:
        n = argv[1][0] == 'n';
        break;
    }
    return n;
}
"""


def test_a_label_on_the_page_is_plain_text(covlap):
    covlap.write("a.c", SWITCH)
    run(need("gcc"), "--coverage", "a.c", "-o", "a", cwd=covlap.folder)
    covlap("run", "-o", "with", "./a", "y")
    covlap("run", "-o", "without", "./a")
    covlap("report", "--runs", "with", "without", "-o", "site")
    page = (covlap.folder / "site/unsteady.html").read_text()
    assert "<code>argc</code> went to case 2 in only 1 of 2 runs" in page


@pytest.mark.parametrize("gate", ["--fail-on-lost", "--fail-on-gaps"])
def test_only_what_every_baseline_run_hit_can_be_lost(covlap, runs, gate):
    both = ("--runs", "--baseline", "y1", "--baseline", "n1", gate)
    covlap("gaps", "n2", "--baseline", "y1", gate, status=3)
    covlap("gaps", "n2", *both)
    covlap("gaps", "--runs", "n2", "y1", "--baseline", "y1", gate)
    assert "`argc > 2` was never true" in covlap("gaps", "less", *both, status=3).stdout
    change = covlap.tables("summary", "n2", *both[:-1])["change"]
    assert not any(row["lines"] for row in change if row["category"] in ("LBC", "GBC"))


def test_accepted_gaps_hold_for_every_run(covlap, runs):
    covlap("gaps", *runs, "--write-accepted", "accepted")
    gate = ("--accepted", "accepted", "--fail-on-gaps", "--allow", "unknown-objects", "--strict")
    for inputs in ("y1",), ("n1",), runs:
        covlap("gaps", *inputs, *gate)
    covlap("gaps", "less", *gate[:-1], status=3)
    covlap("gaps", "y1", "--write-accepted", "accepted")
    covlap("gaps", "n1", *gate)


def test_repeat_numbers_its_folders(covlap, runs):
    covlap("run", "--repeat", "3", "-o", "data", "./a", "y")
    assert sorted(path.name for path in (covlap.folder / "data").iterdir()) == ["1", "2", "3"]
    assert covlap.tables("summary", "--runs", "data/1", "data/2", "data/3")["unsteady"] == []
    assert "only one run" not in covlap("summary", "--runs", "data").stderr
    assert "only one run" in covlap("summary", "--runs", "data/1").stderr


def test_a_folder_of_repeats_is_its_runs_and_a_pattern_is_no_baseline(covlap, runs):
    for folder, word in ("old", "y"), ("new", "n"):
        covlap("run", "--repeat", "2", "-o", folder, "--name", "t", "./a", word)
    lost = covlap("summary", "--runs", "new", "--baseline", "old", "--fail-on-lost", status=3)
    assert "baseline-as-input" not in lost.stderr
    typed = ("--runs", "new/1", "new/2", "--baseline", "old/1", "old/2", "--fail-on-lost")
    assert "baseline-as-input" in covlap("summary", *typed, status=3).stderr
    covlap("run", "-o", "new", "--name", "other", "./a", "y")
    assert "unlike-runs" in covlap("summary", "--runs", "new").stderr
