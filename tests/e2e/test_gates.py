"""The --fail-under options."""

import pytest

INFO = (
    "SF:good.c\nFN:1,f\nFNDA:1,f\nBRDA:1,0,0,1\nBRDA:1,0,1,0\nDA:1,1\nend_of_record\n"
    "SF:poor.c\nFN:1,g\nFN:2,h\nFN:2,i\nFNDA:1,g\nFNDA:0,h\nFNDA:1,i\nDA:1,1\nDA:2,0\n"
    "MCDC:1,1,t,1,0,a\nMCDC:1,1,f,0,0,a\nend_of_record\n"
)


@pytest.mark.parametrize("command", ["summary", "report"])
@pytest.mark.parametrize(
    "gate, passing, failing, message",
    [
        ("lines", "66.666", "66.667", "lines: 2 of 3 covered, just under 66.667%"),
        ("functions", "75", "75.01", "functions: 3 of 4"),
        ("branches", "50%", "51", "branches: 1 of 2"),
        ("conditions", "50", "100", "conditions: 1 of 2"),
        ("file", "50", "50.1", "poor.c: 1 of 2"),
    ],
)
def test_a_gate_compares_the_unrounded_rate(covlap, command, gate, passing, failing, message):
    covlap.write("a.info", INFO)
    result = covlap(command, "a.info", "-q", "-o", "out", f"--fail-under-{gate}", failing, status=3)
    assert message in result.stderr and "good.c" not in result.stderr
    assert (covlap.folder / "out").exists()
    covlap(command, "a.info", f"--fail-under-{gate}", passing)


def test_every_failed_gate_is_named(covlap):
    covlap.write("a.info", INFO)
    gates = ["--fail-under-lines=90", "--fail-under-branches=90", "--fail-under-functions=90"]
    result = covlap("summary", "a.info", "--fold-instances", *gates, status=3)
    assert [gate.split("=")[0] in result.stderr for gate in gates] == [True, True, False]


def test_a_gate_on_data_that_is_missing_fails(covlap):
    covlap.write("a.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    assert "no branches" in covlap("summary", "a.info", "--fail-under-branches=1", status=3).stderr
    covlap("summary", "a.info", "--fail-under-branches=0")


def test_a_gate_on_a_path(covlap):
    covlap.write("a.info", INFO.replace("SF:", "SF:src/"))
    covlap("summary", "a.info", "--fail-under-path=src=66", "--fail-under-path", "*good*=100%")
    gates = ["--fail-under-path=src=67", "--fail-under-path=*good*=1", "--fail-under-path=lib=0"]
    failures = covlap("report", "a.info", "-q", *gates, status=3).stderr.splitlines()
    assert "src: 2 of 3" in failures[0] and "'lib' matches no file" in failures[1]
    for value in ["src", "=5", "src=101", "src=x"]:
        covlap("summary", "a.info", "--fail-under-path", value, status=2)


@pytest.mark.parametrize(("notice", "text"), [
    ("open-section", "SF:b.c\nDA:1,1\n"),
    ("empty-input", ""),
    ("moved-function", "SF:good.c\nFN:2,f\nFNDA:1,f\nDA:2,1\nend_of_record\n"),
    ("open-exclusion", "SF:open.c\nDA:1,0\nend_of_record\n"),
])
def test_a_notice_of_doubtful_data_fails_a_gate_until_it_is_allowed(covlap, notice, text):
    covlap.write("a.info", INFO)
    covlap.write("b.info", text)
    covlap.write("open.c", "f(); // LCOV_EXCL_START\n")
    covlap("summary", "a.info", "b.info")
    command = ["summary", "a.info", "b.info", "--fail-under-lines=1", "-q"]
    assert f"--allow {notice}" in covlap(*command, status=3).stderr
    covlap(*command, "--allow", notice)


def test_the_growth_gate_fails_on_a_counter_that_is_missing(covlap):
    covlap.write("a.csv", "1.0,5,,cs,9,100.00,,\n1.0,5,,faults,9,100.00,,\n")
    covlap.write("b.csv", "1.0,5,,cs,9,100.00,,\n")
    assert "faults" in covlap("diff", "a.csv", "b.csv", "--fail-above=5", status=3).stderr
    covlap("diff", "a.csv", "b.csv", "--fail-above=5", "--counter=cs")
