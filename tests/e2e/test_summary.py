"""The tables of covlap summary."""

import pytest

INFO = (
    "SF:src/a.cpp\nFN:1,_Z3hotv\nFN:3,_Z4coldv\nFNDA:9,_Z3hotv\nFNDA:0,_Z4coldv\n"
    "DA:1,9\nDA:3,0\nend_of_record\nSF:lib/b.c\nDA:1,1\nend_of_record\n"
)


@pytest.mark.parametrize(
    "by, table, name",
    [
        ("file", "files", "src/a.cpp"),
        ("directory", "directories", "src"),
        ("function", "functions", "cold()"),
        ("test", "tests", "a.info"),
    ],
)
def test_the_main_table_comes_first_and_the_total_last(covlap, by, table, name):
    covlap.write("a.info", INFO)
    tables = covlap.tables("summary", "a.info", "--by", by)
    assert (list(tables)[0], list(tables)[-1]) == (table, "total")
    assert (tables["total"][0]["lines_hit"], tables["total"][0]["lines_found"]) == (2, 3)
    assert name in [row["name"] for row in tables[table]]
    for style in ("text", "csv", "markdown"):
        assert name[:4] in covlap("summary", "a.info", "--by", by, "--format", style).stdout


def test_functions_get_their_share_of_a_profile(covlap):
    covlap.write("a.info", INFO)
    covlap.write("a.folded", "main;_Z4coldv 3\nmain 1\n")
    for inputs, shares in ((["a.info"], [None, None]), (["a.info", "a.folded"], [75, 0])):
        rows = covlap.tables("summary", *inputs, "--by", "function")["functions"]
        assert [row["self_percent"] for row in rows] == shares


def test_a_profile_alone_is_not_coverage(covlap):
    assert "coverage" in covlap("summary", covlap.write("a.folded", "f 1\n"), status=1).stderr
