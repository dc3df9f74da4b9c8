"""The help and the operands of lcov, geninfo and genhtml."""

import pytest

SMALL = "SF:/a.c\nDA:1,1\nend_of_record\n"


@pytest.mark.parametrize("tool, own, foreign", [
    ("lcov", "--add-tracefile", "--legend"),
    ("geninfo", "--output-filename", "--add-tracefile"),
    ("genhtml", "--output-directory", "--capture"),
])
def test_help_lists_the_tools_own_flags(covlap, tool, own, foreign):
    text = covlap(tool, "--help").stdout
    supported = text.partition("Supported:")[2].partition("Accepted, and ignored")[0]
    assert text.startswith(f"Usage: {tool} ")
    assert own in supported.split() and foreign not in text.split()
    assert max(map(len, supported.splitlines())) <= 80


def test_a_stray_tracefile_is_never_dropped_in_silence(covlap):
    covlap.write("a.info", SMALL)
    covlap.write("b.info", SMALL)
    covlap("lcov", "-a", "a.info", "b.info", "-o", "out.info")
    assert "DA:1,2" in (covlap.folder / "out.info").read_text()
    result = covlap("lcov", "-l", "a.info", "b.info", status=255)
    assert "Extra parameter found: 'b.info'" in result.stderr
    assert "tracefile b.info" in covlap("lcov", "--summary", "a.info", "b.info").stdout


def test_the_number_may_follow_j_directly(covlap):
    covlap.write("a.info", SMALL)
    assert "DA:1,2" in covlap("lcov", "-j4", "-a", "a.info", "-a", "a.info").stdout
