"""Go cover profiles."""

import random

import pytest

from reports import PRODUCERS, files, lines, merged, refusal

PROFILE = (PRODUCERS / "go.out").read_text()
COUNTS = {3: 3, 4: 3, 5: 0, 6: 0, 7: 3, 8: 2, 9: 2, 11: 0, 12: 0, 14: 1, 17: 0, 18: 0, 19: 0}


def counts(covlap, text):
    [file] = files(covlap, covlap.write("c.out", text)).values()
    return lines(file)


def test_a_recorded_profile_as_people_save_it(covlap):
    assert counts(covlap, PROFILE) == COUNTS
    assert counts(covlap, "\ufeff\r\n" + PROFILE.replace("\n", " \r\n\r\n")) == COUNTS


def test_joined_profiles_add_unless_they_only_set(covlap):
    assert counts(covlap, PROFILE * 2) == {line: 2 * hits for line, hits in COUNTS.items()}
    assert counts(covlap, "mode: set\na.go:1.1,1.9 1 1\n" * 2) == {1: 1}


def test_import_paths_resolve_to_the_module(covlap):
    source = covlap.write("shapes/shapes.go", (PRODUCERS / "src/shapes.go").read_text())
    assert merged(covlap, PRODUCERS / "go.out")["files"][0]["path"] == str(source)


def test_a_line_has_the_highest_count_of_its_blocks(covlap):
    chance = random.Random(1)
    rows, expected = ["mode: atomic"], {}
    for column in range(2, 300):
        first, size, hits = chance.randint(1, 900), chance.randint(0, 9), chance.randint(0, 9)
        rows.append(f"C:/my app/a.go:{first}.{column},{first + size}.{column + 1} 1 {hits}")
        for line in range(first, first + size + 1):
            expected[line] = max(expected.get(line, 0), hits)
    assert counts(covlap, "\n".join(rows)) == expected


@pytest.mark.parametrize("row, cause", [
    ("a.go:1.1,2.2 1", "bad:2: expected"),
    ("a.go:1.1,2.2 1 x", "not a count"),
    ("a.go:1,2 1 1", "bad:2: expected"),
    ("a.go:1.1,2000000000.2 1 1", "limit"),
    ("mode: set\ra.go:1.1,2.2 1 1\r", "carriage return"),
    ("mode: often", "often"),
])
def test_malformed(covlap, row, cause):
    assert cause in refusal(covlap, f"mode: set\n{row}\n")
