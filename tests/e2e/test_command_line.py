"""Help, suggestions and usage errors."""

import re
import signal

import pytest

COMMANDS = "report summary gaps merge profile overlap diff counters templates".split()


def test_alone_it_names_the_first_commands(covlap):
    named = re.findall(r"^  covlap (\w+)", covlap().stdout, re.M)
    assert named == ["test", "report", "summary", "gaps"]
    assert re.fullmatch(r"covlap \d+\.\d+\.\d+\n", covlap("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(covlap, command):
    assert f"\n  {command} " in covlap("--help").stdout
    text = covlap(command, "--help").stdout
    assert f"Example:\n  covlap {command} " in text
    assert max(map(len, text.splitlines())) <= 100
    assert covlap("help", command).stdout == text


@pytest.mark.parametrize(
    "line, message",
    [
        ("reprot build", "did you mean 'report'?"),
        ("build/", "the command comes first"),
        ("summary", "needs INPUT"),
        ("summary x --exlcude a", "did you mean --exclude?"),
        ("summary x --excl a", "ambiguous"),
        ("merge x --by file", "merge does not take --by"),
        ("summary x --format yaml", "text|csv|json|markdown"),
        ("summary x --top many", "whole number"),
        ("summary x --top", "needs a value"),
        ("summary x --strict=yes", "takes no value"),
        ("summary x -z", "unknown option -z"),
        ("summary x --output=", "empty"),
        ("summary x --fail-under-lines 80,5", "percentage"),
        ("summary x --input-format yaml", "lcov"),
        ("summary x --source-dir nowhere", "nowhere"),
    ],
)
def test_bad_usage_exits_2_and_says_why(covlap, line, message):
    assert message in covlap(*line.split(), status=2).stderr


def test_percentages_read_0_and_100_only_when_exact(covlap):
    text = ""
    for name, hit, found in [("a", 1, 3000), ("b", 2999, 3000), ("c", 1, 16), ("d", 3, 16)]:
        text += f"SF:{name}\n" + "".join(f"DA:{n + 1},{int(n < hit)}\n" for n in range(found))
        text += "end_of_record\n"
    covlap.write("-in.info", text)
    shown = covlap("summary", "--format", "TEXT", "--", "-in.info").stdout
    assert re.findall(r"([\d.]+)%", shown)[:4] == ["0.1", "99.9", "6.2", "18.8"]
    assert "first 2 of 4 rows" in covlap("summary", "./-in.info", "--top", 2).stdout
    rows = covlap.tables("summary", "./-in.info", "--top", 2)["files"]
    assert len(rows) == 4 and rows[0]["lines_percent"] == 100 / 3000
    assert rows[0]["branches_percent"] is None


def test_a_failed_tool_is_noticed_although_the_parent_ignores_children(covlap):
    covlap.write("a.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    covlap.write("bin/git", "#!/bin/sh\nexit 9\n").chmod(0o755)
    result = covlap(
        *"summary a.info --since HEAD".split(),
        env={"PATH": str(covlap.folder / "bin")},
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        status=1,
    )
    assert re.search(r"git rev-parse.*status 9", result.stderr)
