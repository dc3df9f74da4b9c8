"""After any edit, --affected gives the verdicts and the counts of a full run."""

import os

import pytest

from affected_support import Project, RandomProgram

# COVLAP_AFFECTED_SEEDS=50 makes a long search of it.
SEEDS = range(int(os.environ.get("COVLAP_AFFECTED_SEEDS", "1")))
STEPS = 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "compiler, depends", [("gcc", True), ("llvm", False), ("gcc-O2", False), ("clang-gcov", True)]
)
def test_random_edits(tmp_path, compiler, depends, seed):
    program = RandomProgram(f"{compiler} {seed}")
    project = Project(tmp_path, compiler, depends)
    project.tests = [str(index) for index in range(program.TESTS)]
    project.write(program.files())
    project.build()
    failing = {test for test, status in project.run().items() if status}
    for _ in range(STEPS):
        edits = {program.edit() for _ in range(program.random.choice([1, 1, 2]))}
        project.write(program.files())
        project.build()
        ran = project.check()
        if edits <= {"comment", "space"}:
            assert set(ran) == failing, ran
        failing = set(project.planned())
