"""All that is said about gaps, tests and runs, held against generated programs."""

from collections import Counter

import pytest

import gap_oracle

SEEDS = range(24)  # four for each toolchain


@pytest.mark.slow
def test_no_statement_is_false_and_most_name_a_condition(tmp_path):
    tally = Counter()
    for seed in SEEDS:
        folder = tmp_path / str(seed)
        folder.mkdir()
        trial = gap_oracle.Trial(seed, gap_oracle.toolchain_of(seed), folder).check()
        assert trial.false == [], seed
        tally += trial.tally
    shares = gap_oracle.shares(tally)
    assert tally["statements"] > 5000
    assert shares["causes (data)"] >= 94 and shares["unsteady lines (runs)"] >= 94
    assert tally["miscounted functions"] <= 5


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(2553, id="a lost arc spoils one run's counts and not the sum's"),
        pytest.param(2986, id="the last test of a long condition is put on its first line"),
        pytest.param(3037, id="a temporary's clean-up makes up for a constant's missing test"),
        pytest.param(3159, id="the way into a label is put on the line of a break"),
        pytest.param(3711, id="a line's second block is miscounted, and control enters by it"),
        pytest.param(3790, id="the line after a block that returns is counted"),
        pytest.param(3899, id="a choice between constants has no test"),
        pytest.param(4729, id="an if that does nothing is dropped, within one that has an else"),
        pytest.param(6557, id="the same, within one that has a constant"),
        pytest.param(4897, id="a constant leaves only a test that decides nothing"),
        pytest.param(6460, id="a constant leaves no body between a condition and its clean-up"),
        pytest.param(5249, id="an operand that folds to a constant has a region of 0"),
        pytest.param(5184, id="a statement shares its line with the else after it"),
        pytest.param(5677, id="a clean-up makes up for the tests that a constant does away with"),
    ],
)
def test_nothing_false_is_said_where_a_compiler_counts_oddly(tmp_path, seed):
    assert gap_oracle.Trial(seed, gap_oracle.toolchain_of(seed), tmp_path).check().false == []


def test_the_oracle_sees_a_false_statement(tmp_path):
    trial = gap_oracle.Trial(0, "gcc", tmp_path)
    trial.source = "data"
    gaps = trial.covlap.tables("gaps", *trial.runs)["gaps"]
    gap = next(gap for gap in gaps if gap["needs"] == "true" and trial.is_generated(gap))
    trial.check_gap(gap)
    assert trial.false == []
    for wrong in {"needs": "false"}, {"guard_hits": 999}, {"condition": "other"}:
        trial.false.clear()
        trial.check_gap({**gap, **wrong})
        assert trial.false, wrong
