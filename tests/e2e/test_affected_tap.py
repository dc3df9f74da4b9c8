"""--affected under a runner that covlap does not know, and that judges a test by its output."""

import shlex

import pytest

from affected_support import Project
from support import PROGRAM, need, run

COMMAND = f"{shlex.quote(PROGRAM)} run -o data --affected --name t -- sh build/t.sh"
ANSWER = "1..1\nok 1 - not affected\n"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write({"build/t.sh": "cat build/printed\n"})
    return project


def shell(project, script):
    return run("sh", "-c", script.replace("COVLAP", COMMAND), cwd=project.folder)


@pytest.mark.parametrize("printed, passes", [
    ("1..2\nok 1\n# a note\nok 2 # SKIP\n", True),
    ("TAP version 13\r\nok\r\nok - b\r\n1..2", True),
    ("1..2\nok 1\nnot ok 2", False),
    ("not ok\n", False),
    ("x" * 200000 + "\n1..1\n    not ok 1 - inner\nok 1\n", False),
    ("1..1\nok 1\nBail out!\n", False),
    ("1..2\nok 1\n", False),
    ("1..2\nok 1\nok 1\n", False),
    ("ok 1\n1..2\nok 2\n", False),
    ("1..1\nok 1 # todo mended\n", False),
], ids=range(10))
def test_only_a_test_whose_tap_passed_is_left_out(project, printed, passes):
    project.write({"build/printed": printed})
    for way in "COVLAP", "COVLAP >build/log; cat build/log":
        first, second = (shell(project, f"{start}{way}") for start in ("rm -rf data; ", ""))
        assert first.stdout == printed.replace("\r", "")
        assert second.stdout == (ANSWER if passes else first.stdout)


def test_only_the_tests_own_part_of_a_log_counts(project):
    project.write({"build/printed": "all is well\n", "build/log": "not ok\n"})
    assert "0 of 1 test ran" in shell(project, "COVLAP >>build/log; COVLAP >>build/log").stderr
    assert (project.folder / "build/log").read_text() == "not ok\nall is well\n"


def test_output_that_covlap_did_not_see(project):
    project.write({"build/printed": "1..1\nnot ok 1\n"})
    result = shell(project, "COVLAP >/dev/null; COVLAP")
    assert result.stdout == "1..1\nnot ok 1\n" and "did not see it last time" in result.stderr


def test_prove(project):
    prove = (need("prove"), "--exec", COMMAND.removesuffix(" build/t.sh"), "build/t.sh")
    for result, status in ("ok", 0), ("not ok", 1):
        project.write({"build/printed": f"1..1\n{result} 1\n", "changed": result})
        said = [run(*prove, cwd=project.folder, status=status).stderr for _ in range(2)]
        assert ("0 of 1 test ran" in said[1]) == (status == 0)


def test_listening_changes_nothing_for_the_test(project):
    project.write({"build/t.sh": "for i in 1 2 3; do echo out; echo error >&2; done\n"})
    assert shell(project, "COVLAP 2>&1").stdout.startswith("out\nerror\n" * 3)
    project.write({"build/t.sh": "exec yes\n", "changed": ""})
    assert shell(project, "COVLAP | head -1").stdout == "y\n"


@pytest.mark.slow
def test_a_process_that_outlives_the_test_can_still_print(project):
    project.write({"build/t.sh": "(read word <build/go; echo $word) &\n"})
    assert shell(project, "mkfifo build/go; COVLAP; echo late >build/go").stdout == "late\n"
