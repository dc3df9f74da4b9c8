"""summary --by test, against plain set arithmetic."""

import random

import pytest

from change_support import tracefile


def random_suite(seed, test_count):
    """Test name -> the points that it hits, each (file, kind, line)."""
    rng = random.Random(seed)
    points = [(file, kind, line) for file in "abc" for kind in "LFBC" for line in range(1, 30)]
    points += [("d", "L", line) for line in range(1, 2 * test_count)]
    return points, {
        f"test{i:04}": set(rng.sample(points, rng.choice([0, 2, 9, 14]))) for i in range(test_count)
    }


def section(test, points, count):
    records = {"L": "DA:{0},{1}\n", "F": "FN:{0},f{0}\nFNDA:{1},f{0}\n", "B": "BRDA:{0},0,0,{1}\n"}
    records["C"] = "MCDC:{0},1,{2},{1},0,x\nMCDC:{0},1,{3},0,0,x\n"
    return "".join(
        f"TN:{test}\nSF:{file}.c\n"
        + records[kind].format(line, count, "tf"[line % 2], "ft"[line % 2])
        + "end_of_record\n"
        for file, kind, line in sorted(points)
    )


@pytest.mark.parametrize("seed, test_count", [(1, 1), (2, 12), (3, 60), (4, 1000)])
def test_against_sets(covlap, seed, test_count):
    points, suite = random_suite(seed, test_count)
    text = section("test0000", points, 0)
    text += "".join(section(t, points[:1], 0) + section(t, hit, 3) for t, hit in suite.items())
    tables = covlap.tables("summary", covlap.write("all.info", text), "--by", "test")
    rows = {row["name"]: row for row in tables["tests"]}
    assert list(rows) == list(suite)

    reached_by = {point: [] for point in points}
    for name, hit in suite.items():
        for point in hit:
            reached_by[point].append(name)
    for name, hit in suite.items():
        own = [point for point in hit if len(reached_by[point]) == 1]
        assert rows[name]["unique_points"] == len(own) and rows[name]["redundant"] == (not own)
        assert rows[name]["unique_lines"] == sum(kind == "L" for _, kind, _ in own)
        for metric in ("lines", "functions", "branches", "conditions"):
            assert rows[name][f"{metric}_hit"] == sum(k == metric[0].upper() for _, k, _ in hit)
            assert rows[name][f"{metric}_found"] == tables["total"][0][f"{metric}_found"]
    assert {
        (row["test"], row["file"], line)
        for row in tables["unique_lines"]
        for line in range(row["line"], row["last_line"] + 1)
    } == {
        (tests[0], f"{file}.c", line)
        for (file, kind, line), tests in reached_by.items()
        if kind == "L" and len(tests) == 1
    }

    subset = {name for name, row in rows.items() if row["in_subset"]}
    keepers = [subset.intersection(tests) for tests in reached_by.values() if tests]
    assert all(keepers), "the subset keeps all coverage"
    assert {min(names) for names in keepers if len(names) == 1} == subset, "and needs every member"
    assert sorted(rows[name]["subset_rank"] for name in subset) == list(range(1, len(subset) + 1))


def test_inputs_name_the_tests_that_have_no_name(covlap):
    covlap.write("one.info", tracefile({"a.c": {1: 1, 2: 0}}))
    covlap.write("twin.info", tracefile({"a.c": {1: 1, 2: 0}}))
    covlap.write("two.info", tracefile({"a.c": {1: 0, 2: 1}}, test="named"))
    tables = covlap.tables("summary", "one.info", "twin.info", "two.info", "--by", "test")
    assert [(row["name"], row["redundant"], row["in_subset"]) for row in tables["tests"]] == [
        ("named", False, True),
        ("one.info", True, True),
        ("twin.info", True, False),
    ]


def test_folded_instances_count_once(covlap):
    covlap.write("a.info", "TN:t\nSF:a.c\nFN:1,f1\nFN:1,f2\nFNDA:1,f1\nFNDA:1,f2\nend_of_record\n")
    for options, count in (([], 2), (["--fold-instances"], 1)):
        (row,) = covlap.tables("summary", "a.info", "--by", "test", *options)["tests"]
        assert (row["functions_hit"], row["functions_found"]) == (count, count)
