"""Runs the covlap commands of docs/ci.md on a branch of a real --coverage project."""

import os
import re
from xml.etree import ElementTree

import pytest

from change_support import GIT_ENV, commit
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
    }
    return lambda command, status: run("sh", "-c", command, cwd=top, env=env, status=status)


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
