"""Runs the covlap commands of docs/ci.md on a branch of a real --coverage project."""

import os
import re
from xml.etree import ElementTree

import pytest

from change_support import GIT_ENV, commit, git
from support import PROGRAM, TOP, need, run

MANUAL = (TOP / "docs/ci.md").read_text()

BEFORE = """\
int main(int argc, char **argv) {
    (void)argv;
    int total = argc;
    total += 1;
    total += 2;
    total += 3;
    return total - 7;
}
"""
AFTER = BEFORE.replace("    return", "    if (argc > 5)\n        total = 0;\n    return")


def recipe(system):
    return re.search(rf"^## {system}\n.*?^```\w+\n(.*?)^```", MANUAL, re.S | re.M)[1]


def commands(system):
    """Each covlap command, with the following lines that start with an option."""
    found = re.findall(r"covlap .*(?:\n +--.*)*", recipe(system).replace("\\\n", "\n"))
    return [" ".join(command.removesuffix("'''").split()) for command in found]


@pytest.fixture
def pipeline(covlap):
    top = covlap.folder
    covlap.write(".gitignore", "build/\nbin/\n")
    covlap.write("src/main.c", BEFORE)
    commit(top)
    git(top, "update-ref", "refs/remotes/origin/main", "HEAD")
    covlap.write("src/main.c", AFTER)
    commit(top)
    for folder in ("build", "bin"):
        (top / folder).mkdir()
    (top / "bin/covlap").symlink_to(PROGRAM)
    run(need("gcc"), "--coverage", "../src/main.c", "-o", "main", cwd=top / "build")
    run(top / "build/main")
    env = {
        **GIT_ENV,
        "PATH": f"{top / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": git(top, "rev-parse", "HEAD~").decode().strip(),
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": str(covlap.write("step summary", "")),
    }
    return lambda command, status: run("sh", "-c", command, cwd=top, env=env, status=status)


def test_gitlab(covlap, pipeline):
    (command,) = commands("GitLab")
    log = pipeline(command, 3)
    assert "added lines: 1 of 2" in log.stderr
    pattern = re.search(r"coverage: '/(.*)/'", recipe("GitLab"))[1]
    assert re.findall(pattern, log.stdout + log.stderr, re.M) == ["87.5"]
    (xml,) = covlap.folder.glob(re.search(r" path: (.*)", recipe("GitLab"))[1])
    assert ElementTree.parse(xml).find(".//class").get("filename") == "src/main.c"
    for path in re.findall(r"paths: \[(.*)\]", recipe("GitLab")):
        assert (covlap.folder / path).exists()


@pytest.mark.parametrize("count, expected", [(0, "0.0"), (1, "100.0")])
def test_the_gitlab_expression_takes_large_counts_and_whole_rates(covlap, count, expected):
    records = "".join(f"DA:{line},{count}\n" for line in range(1, 1500))
    log = covlap("report", covlap.write("a.info", f"SF:a.c\n{records}end_of_record\n")).stdout
    pattern = re.search(r"coverage: '/(.*)/'", recipe("GitLab"))[1]
    assert re.findall(pattern, log, re.M) == [expected]


def test_github(covlap, pipeline):
    gaps, report = commands("GitHub Actions")
    assert re.search(r"^::\w+ file=src/main.c,line=7\b", pipeline(gaps, 0).stdout, re.M)
    pipeline(report, 3)
    summary = (covlap.folder / "step summary").read_text()
    assert "**50.0%** of the added lines" in summary and "| src/main.c:7 | main | <code>" in summary
    assert (covlap.folder / "coverage-report/change.html").exists()


def test_jenkins(covlap, pipeline):
    (command,) = commands("Jenkins")
    pipeline(command, 0)
    names = dict(re.findall(r"(\w+): '(.*?)'", recipe("Jenkins")))
    assert ElementTree.parse(covlap.folder / names["pattern"]).getroot().get("lines-covered") == "7"
    assert (covlap.folder / names["reportDir"] / names["reportFiles"]).exists()


def test_the_sample_history_can_be_continued(covlap):
    sample = re.search(r"```text\n(.*?)```", MANUAL, re.S)[1]
    covlap.write("a.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    covlap("report", "a.info", "--history", covlap.write("history", sample))
    assert (covlap.folder / "history").read_text() == sample + "1700000000 1 1 0 0 0 0 0 0\n"
