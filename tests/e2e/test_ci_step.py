"""The GitHub action and the GitLab job, on a local repository."""

import re
import shutil
import tarfile
from xml.etree import ElementTree

import pytest
import yaml

from change_support import commit, git
from ci_servers import GitHub, GitLab
from support import PROGRAM, TOP, need, run

MAIN = """\
int other(int);
int main(int count, char **words) {
    int total = other(0);
    if (count == 1)
        total += 1;
    return total > 9;
}
"""
OTHER = "int other(int n) {\n    return n;\n}\n"
UNTESTED = "    if (n > 5)\n        n = 0;\n    return"
CMAKE = """\
cmake_minimum_required(VERSION 3.16)
project(p C)
enable_testing()
add_executable(p main.c other.c)
add_test(NAME p COMMAND p)
"""
MEASURE = {
    "before": "mkdir out && cd out && gcc --coverage ../*.c -o p && ./p && cd ..",
    "inputs": "out",
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Laid out as a release is. Its program starts the one under test."""
    folder = tmp_path_factory.mktemp("archive")
    (folder / "covlap").write_text(f'#!/bin/sh\nexec "{PROGRAM}" "$@"\n')
    (folder / "covlap").chmod(0o755)
    with tarfile.open(folder / "covlap.tar.gz", "w:gz") as packed:
        packed.add(folder / "covlap", "covlap-0-linux-any/bin/covlap")
        packed.add(TOP / "integrations/covlap-ci", "covlap-0-linux-any/bin/covlap-ci")
    return folder / "covlap.tar.gz"


@pytest.fixture(params=[GitHub, GitLab])
def server(request, covlap, archive):
    for name, text in {"main.c": MAIN, "other.c": OTHER, "CMakeLists.txt": CMAKE}.items():
        covlap.write(f"origin/{name}", text)
    covlap.write("origin/.gitignore", "out/\n")
    commit(covlap.folder / "origin")
    return request.param(covlap.folder, covlap.folder / "origin", archive)


def change(server, branch, name, text):
    git(server.origin, "checkout", "-q", "-B", branch)
    (server.origin / name).write_text(text)
    commit(server.origin)
    git(server.origin, "checkout", "-q", "main")


def test_lost_coverage_needs_no_set_up_and_a_failed_gate_still_publishes(server):
    gate = {"options": "--fail-on-lost", **MEASURE}
    first = server("main", **gate)
    assert first.status == 0, first.log
    change(server, "harmless", "other.c", "/* A note. */\n" + OTHER)
    assert server("harmless", **gate).status == 0
    change(server, "loses", "main.c", MAIN.replace("== 1", "== 2"))
    job = server("loses", **gate)
    assert job.status == 3 and "main.c:5" in job.log, job.log
    assert (job.report / "change.html").exists() and "main.c" in job.summary
    assert git(server.clone, "status", "--porcelain", "--", ".", ":!coverage-report") == b""


def test_a_gate_without_its_baseline_fails_and_says_why(server):
    change(server, "harmless", "other.c", "/* A note. */\n" + OTHER)
    job = server("harmless", options="--fail-on-lost", **MEASURE)
    assert job.status == 3 and "it has no baseline" in job.summary
    assert (job.report / "index.html").exists()
    assert server("harmless", **MEASURE).status == 0


def test_only_the_requests_own_lines_are_judged(server):
    change(server, "tested", "main.c", MAIN.replace("    return", "    total++;\n    return"))
    untested = UNTESTED.replace("n > 5", "total > 5").replace("n = 0", "total = 0")
    change(server, "untested", "main.c", MAIN.replace("    return", untested))
    change(server, "main", "other.c", OTHER.replace("    return", UNTESTED))
    gate = {"options": "--fail-under-patch 100", **MEASURE}
    job = server("tested", **gate)
    assert job.status == 0, job.log
    job = server("untested", **gate)
    assert job.status == 3 and "added lines: 1 of 2" in job.log
    if isinstance(server, GitHub):
        assert set(re.findall(r"^::\w+ file=([\w.]+),", job.log, re.M)) == {"main.c"}
    else:
        assert re.findall(server.JOB["coverage"][1:-1], job.log, re.M) == ["81.8"]
        (xml,) = server.clone.glob(server.JOB["artifacts"]["reports"]["coverage_report"]["path"])
        assert ElementTree.parse(xml).find(".//class").get("filename") == "main.c"


def test_inputs_are_words_and_never_code(server):
    title = "a `touch x` $(touch x) *"
    job = server("main", options=f"--title '{title}'\n--exclude o*", **MEASURE)
    page = (job.report / "index.html").read_text()
    assert job.status == 0 and title in page and "other.c" not in page
    assert not (server.clone / "x").exists()
    assert "open quote" in server("main", options="--title 'a", **MEASURE).log


@pytest.mark.slow
def test_covlap_test_measures_a_base_that_the_cache_lacks(server):
    need("cmake")
    change(server, "loses", "main.c", MAIN.replace("== 1", "== 2"))
    job = server("loses", options="--fail-on-lost")
    assert job.status == 3 and "is tested first" in job.log and "main.c:5" in job.log, job.log
    assert server("main", options="--fail-on-lost").status == 0
    job = server("loses", options="--fail-on-lost --affected")
    assert job.status == 3 and "is tested first" not in job.log and "main.c:5" in job.log, job.log


@pytest.mark.parametrize("count, expected", [(0, "0.0"), (1, "100.0")])
def test_the_gitlab_expression_takes_large_counts_and_whole_rates(covlap, count, expected):
    records = "".join(f"DA:{line},{count}\n" for line in range(1, 1500))
    log = covlap("report", covlap.write("a.info", f"SF:a.c\n{records}end_of_record\n")).stdout
    assert re.findall(GitLab.JOB["coverage"][1:-1], log, re.M) == [expected]


def test_no_expression_is_pasted_into_a_script():
    scripts = [step.get("run", "") for step in GitHub.ACTION["runs"]["steps"]]
    assert not re.search(r"\$\{\{|\$\[\[", "".join(scripts + GitLab.JOB["script"]))


def test_actionlint_accepts_the_action_its_recipe_and_the_workflows(covlap):
    """actionlint reads the steps of workflows only, so the action's become one."""
    git(covlap.folder, "init", "-q")
    shutil.copy(TOP / "action.yml", covlap.folder)
    shutil.copytree(TOP / ".github", covlap.folder / ".github")
    inputs = {name: {"type": "string"} for name in GitHub.ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": GitHub.ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    covlap.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    recipe = re.search(r"```yaml\n(on:.*?)```", (TOP / "docs/ci.md").read_text(), re.S)[1]
    covlap.write(".github/workflows/recipe.yml", re.sub(r"\S+/covlap@\S+", "./", recipe))
    result = run(need("actionlint"), cwd=covlap.folder, status=None)
    assert (result.returncode, result.stdout) == (0, "")
